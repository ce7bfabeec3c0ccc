// Which functions and constants of the worker refer to which, from the relocations that the linker has left in it.
// The format is at https://github.com/WebAssembly/tool-conventions/blob/main/Linking.md.

import { CODE, DATA, dataSegments, EXPORTS, functionNames, Reader, section } from "./wasm.js";

const SYMBOL_TABLE = 8;
const [FUNCTION, VARIABLE, SECTION] = [0, 1, 3];
const [UNDEFINED, EXPLICIT_NAME] = [0x10, 0x40];
const TYPE_INDEX = 6;
const WITH_ADDEND = [3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25];

/**
 * A function or a piece of data, with its place in its section. Only a function has a name.
 * @typedef {{name?: string, at: number, size: number, uses: Item[]}} Item
 */

/** @type {(wasm: Buffer) => Map<number, Item>} By their indexes, which count the imports too. */
function functionsOf(wasm) {
  const [code, names] = [section(wasm, CODE), functionNames(wasm)];
  const bodies = code.list(() => ({ size: code.sized().length, end: code.at }));
  const imports = [...names.keys()].reduce((one, other) => Math.max(one, other)) + 1 - bodies.length;
  return new Map(
    bodies.map(({ size, end }, body) => [
      imports + body,
      { name: names.get(imports + body), at: end - size, size, uses: [] },
    ]),
  );
}

/** @type {(wasm: Buffer, functions: Map<number, Item>) => (Item | undefined)[]} */
function symbolsOf(wasm, functions) {
  const [linking, segments] = [section(wasm, "linking"), dataSegments(wasm)];
  linking.number();
  const table = new Reader(new Map(linking.parts()).get(SYMBOL_TABLE) ?? Buffer.of());
  return table.list(() => {
    const [kind, flags] = [table.number(), table.number()];
    if (kind === VARIABLE) {
      table.sized();
      if (flags & UNDEFINED) return undefined;
      const [segment, offset, size] = [segments[table.number()], table.number(), table.number()];
      return segment && { at: segment.at + offset, size, uses: [] };
    }
    const index = table.number();
    if (kind !== SECTION && (!(flags & UNDEFINED) || flags & EXPLICIT_NAME)) table.sized();
    return kind === FUNCTION ? functions.get(index) : undefined;
  });
}

/** @type {(wasm: Buffer) => {root: Item, functions: Item[], data: Item[]}} `root` uses all that is exported. */
export function readItems(wasm) {
  const byIndex = functionsOf(wasm);
  const [functions, symbols] = [[...byIndex.values()], symbolsOf(wasm, byIndex)];
  const data = symbols.flatMap((item) => (item && item.name === undefined ? [item] : []));
  const exports = section(wasm, EXPORTS);
  const uses = exports.list(() => {
    const [, kind, index] = [exports.sized(), exports.number(), exports.number()];
    return (kind === FUNCTION && byIndex.get(index)) || [];
  });
  const root = { at: 0, size: 0, uses: uses.flat() };

  /** @type {(name: string, kind: number, items: Item[]) => void} */
  const link = (name, kind, items) => {
    /** @type {(Item | undefined)[]} */
    const targets = new Array(section(wasm, kind).bytes.length);
    const relocations = section(wasm, name);
    relocations.number();
    relocations.list(() => {
      const [type, at, index] = [relocations.number(), relocations.number(), relocations.number()];
      if (WITH_ADDEND.includes(type)) relocations.number();
      if (type !== TYPE_INDEX) targets[at] = symbols[index];
    });
    for (const item of items)
      item.uses = targets.slice(item.at, item.at + item.size).filter((one) => one !== undefined);
    for (const { at, size } of items) targets.fill(undefined, at, at + size);
    root.uses.push(...targets.filter((one) => one !== undefined));
  };
  link("reloc.CODE", CODE, functions);
  link("reloc.DATA", DATA, data);
  return { root, functions, data };
}
