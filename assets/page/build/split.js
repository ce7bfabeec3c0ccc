// Splits the worker into what a plan needs and the rest, which workers/planner.ts loads at the first call into it.
//
// The rest is the functions of `LATER`, and the functions and constants that only they lead to. So the first part
// cannot read a constant of the rest before that has been loaded.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readItems } from "./symbols.js";
import { DATA, dataSegments, functionNames, section, strip, withData } from "./wasm.js";

/**
 * Paths in Rust. Rules, classes and settings in UTF-8 are opened and planned without them. What is inlined into another
 * function goes with that one.
 */
const LATER = [
  ...["cafebabe", "calamine", "encoding_rs", "flate2", "jiff", "zip"],
  ...["bundle::Bundle", "drl::table", "edit::apply", "examples::\\w+::events"].map((path) => `cep_planner::${path}`),
  ...["archive", "sheets::workbook", "stats::Stats::parse", "zone::Zone::named"].map(
    (path) => `cep_planner::project::${path}`,
  ),
  ...["continuing", "Plan::read", "repair", "replan", "stored"].map((path) => `cep_planner::plan::${path}`),
  ...["amend", "generated", "inquire::detail"].map((path) => `worker::${path}`),
];
/** Smaller ones are accessors, or stand for equal functions of any other path. */
const LEAST_FUNCTION_BYTES = 400;
/** A smaller one takes more to place than it holds. */
const LEAST_SEGMENT_BYTES = 32;

const MANGLED = new RegExp(`^_ZN\\d+(_\\$LT\\$)?(${LATER.join("|").replaceAll("::", "(\\.\\.|\\d+)")})[\\d.]`);

/** @type {(one: Buffer, other: Buffer) => boolean} */
const haveSameData = (one, other) => section(one, DATA).bytes.equals(section(other, DATA).bytes);

/** wasm-bindgen moves the code, so the relocations hold only for its input. @type {(wasm: Buffer) => Buffer} */
function asLinked(wasm) {
  const folder = join(process.env.CARGO_TARGET_DIR ?? "target", "wasm32-unknown-unknown");
  const paths = ["web", "quick"].map((profile) => join(folder, profile, "worker.wasm")).filter(existsSync);
  const linked = paths.map((path) => readFileSync(path)).find((other) => haveSameData(other, wasm));
  if (!linked) throw new Error(`the worker that wasm-bindgen was given is not in ${folder}`);
  return linked;
}

/** @type {(wasm: Buffer, names: string[]) => [Buffer, Buffer]} */
function splitCode(wasm, names) {
  const cwd = mkdtempSync(join(tmpdir(), "cep-planner-"));
  writeFileSync(join(cwd, "whole"), strip(wasm, "name", "target_features"));
  writeFileSync(join(cwd, "names"), names.join("\n"));
  const { error, stderr } = spawnSync("wasm-split", ["whole", "--split-funcs=@names", "-o1", "first", "-o2", "rest"], {
    cwd,
  });
  // It only warns of a function that it leaves in the first part, where that would read constants that are missing.
  if (error || stderr.length > 0) throw new Error(`wasm-split: ${error ?? stderr}`);
  const [first, rest] = [readFileSync(join(cwd, "first")), readFileSync(join(cwd, "rest"))];
  rmSync(cwd, { recursive: true });
  return [strip(first), strip(rest)];
}

/** @type {(wasm: Buffer) => [first: Buffer, rest: Buffer]} */
export function split(wasm) {
  const { root, functions, data } = readItems(asLinked(wasm));
  // wasm-split finds a function by its name, which must therefore be its own.
  const isUnique = new Map();
  for (const name of functionNames(wasm).values()) isUnique.set(name, !isUnique.has(name));
  /** @type {(item: import("./symbols.js").Item) => boolean} */
  const isLater = ({ name = "", size }) => size >= LEAST_FUNCTION_BYTES && isUnique.get(name) && MANGLED.test(name);
  const needed = new Set([root]);
  for (const item of needed) for (const used of item.uses) if (!isLater(used)) needed.add(used);

  const names = functions.flatMap((item) => (!needed.has(item) && isUnique.get(item.name) ? (item.name ?? []) : []));
  const [first, rest] = splitCode(wasm, names);

  // The first segment has the constants. Strings can overlap.
  const [constants] = dataSegments(first);
  if (!constants || !haveSameData(first, wasm)) throw new Error("wasm-split has changed the worker's data");
  const isMoved = Buffer.alloc(section(first, DATA).bytes.length);
  for (const { at, size } of data) isMoved.fill(1, at, at + size);
  for (const { at, size } of data.filter((item) => needed.has(item))) isMoved.fill(0, at, at + size);
  const marks = isMoved.subarray(constants.at, constants.at + constants.contents.length).join("");
  const segments = [...marks.matchAll(new RegExp(`1{${LEAST_SEGMENT_BYTES},}`, "g"))].map(({ index, 0: run }) => {
    const contents = Buffer.from(constants.contents.subarray(index, index + run.length));
    constants.contents.fill(0, index, index + run.length);
    return { address: constants.address + index, contents };
  });
  return [first, withData(rest, segments)];
}
