// Takes the functions' names out of WebAssembly. Cargo's `strip` would also take what wasm-bindgen needs to read.

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;

/** @type {(wasm: Buffer) => Buffer} */
export function strip(wasm) {
  const kept = [wasm.subarray(0, HEADER_BYTES)];
  // A section is its kind, its size in LEB128, and its contents.
  for (let start = HEADER_BYTES; start < wasm.length; ) {
    let [at, size, weight] = [start + 1, 0, 1];
    for (let more = true; more; weight *= 128) {
      const byte = wasm.readUInt8(at++);
      size += (byte % 128) * weight;
      more = byte >= 128;
    }
    if (wasm[start] !== CUSTOM_SECTION) kept.push(wasm.subarray(start, at + size));
    start = at + size;
  }
  return Buffer.concat(kept);
}
