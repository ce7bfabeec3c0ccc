// The little of WebAssembly's binary format that the build reads and writes.

const HEADER_BYTES = 8;
const CUSTOM = 0;
export const [EXPORTS, CODE, DATA] = [7, 10, 11];

export class Reader {
  at = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** In LEB128. @returns {number} */
  number() {
    const byte = this.bytes.readUInt8(this.at++);
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  /** What follows its own length. @returns {Buffer} */
  sized() {
    const size = this.number();
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  /** @template T @param {() => T} read @returns {T[]} */
  list(read) {
    return Array.from({ length: this.number() }, read);
  }

  /** Sections or subsections, to the end. @returns {[kind: number, contents: Buffer][]} */
  parts() {
    /** @type {[number, Buffer][]} */
    const parts = [];
    while (this.at < this.bytes.length) parts.push([this.number(), this.sized()]);
    return parts;
  }
}

/** @type {(wasm: Buffer) => [number, Buffer][]} */
const sections = (wasm) => new Reader(wasm.subarray(HEADER_BYTES)).parts();

/** A custom section is asked for by its name. @type {(wasm: Buffer, wanted: number | string) => Reader} */
export function section(wasm, wanted) {
  for (const [kind, contents] of sections(wasm)) {
    const reader = new Reader(contents);
    if (wanted === (kind === CUSTOM ? reader.sized().toString() : kind)) return reader;
  }
  throw new Error(`the WebAssembly has no section ${wanted}`);
}

/** @type {(wasm: Buffer) => Map<number, string>} */
export function functionNames(wasm) {
  const names = new Reader(new Map(section(wasm, "name").parts()).get(1) ?? Buffer.of(0));
  return new Map(names.list(() => [names.number(), names.sized().toString()]));
}

/** The contents are views of `wasm`. @type {(wasm: Buffer) => {at: number, address: number, contents: Buffer}[]} */
export function dataSegments(wasm) {
  const data = section(wasm, DATA);
  return data.list(() => {
    // Its flags, `i32.const`, the address, and `end`.
    const [, , address = 0] = Array.from({ length: 4 }, () => data.number());
    const contents = data.sized();
    return { at: data.at - contents.length, address, contents };
  });
}

/** In LEB128 that means the same with and without a sign. @type {(number: number) => number[]} */
const leb = (number) => (number < 64 ? [number] : [(number % 128) + 128, ...leb(Math.floor(number / 128))]);

/** @type {(kind: number, contents: Buffer) => Buffer} */
const written = (kind, contents) => Buffer.concat([Buffer.of(kind, ...leb(contents.length)), contents]);

/** For a module without data. @type {(wasm: Buffer, segments: {address: number, contents: Buffer}[]) => Buffer} */
export function withData(wasm, segments) {
  const each = segments.flatMap(({ address, contents }) => [
    Buffer.of(0, 0x41, ...leb(address), 0x0b, ...leb(contents.length)),
    contents,
  ]);
  return Buffer.concat([wasm, written(DATA, Buffer.concat([Buffer.from(leb(segments.length)), ...each]))]);
}

/**
 * Takes out the custom sections, such as the names. Cargo's `strip` would also take what wasm-bindgen needs to read.
 * @type {(wasm: Buffer, ...spared: string[]) => Buffer}
 */
export function strip(wasm, ...spared) {
  const isSpared = (/** @type {Buffer} */ contents) => spared.includes(new Reader(contents).sized().toString());
  const kept = sections(wasm).filter(([kind, contents]) => kind !== CUSTOM || isSpared(contents));
  return Buffer.concat([wasm.subarray(0, HEADER_BYTES), ...kept.map((one) => written(...one))]);
}
