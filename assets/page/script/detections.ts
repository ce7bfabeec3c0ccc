// Detections and outputs as the Output view lists them, and the search for the latest ones in a file of any size.

import { linesFromTheEnd } from "./lines";

export const SHOWN = 100;
/** Of a fact's fields at once, and of the characters of one. */
const MOST = { fields: 200, characters: 2000 };

/** An empty name stands for all. */
export interface Filter {
  rule: string;
  machine: string;
  kind: "" | "detections" | "outputs";
}

/** An output has `output` and `value` in place of `facts`. */
export interface Detection {
  /** No other in the list has it. */
  number: number;
  rule: string;
  time: number;
  machine: string;
  action?: string;
  facts?: unknown[];
  output?: string;
  value?: unknown;
}

/** `Latest` in src/app/page/run/figures.rs. */
export interface Latest {
  items: unknown[];
  unreadable: number;
  has_outputs: boolean;
}

/** The newest first. */
export interface Found {
  entries: Detection[];
  unreadable: number;
}

const exact = JSON as JSON & { rawJSON?: (text: string) => unknown; isRawJSON?: (value: unknown) => boolean };

/** Keeps every digit of a Java `long`, where the browser can. */
export function parse(text: string): unknown {
  const keep = (_: string, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source && exact.rawJSON
      ? exact.rawJSON(context.source)
      : value;
  return JSON.parse(text, /\d{16}/.test(text) ? keep : undefined);
}

export function fits({ rule, machine, output }: Detection, filter: Filter): boolean {
  const kind = output === undefined ? "detections" : "outputs";
  return [rule, ""].includes(filter.rule) && [machine, ""].includes(filter.machine) && [kind, ""].includes(filter.kind);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !exact.isRawJSON?.(value);
}

function written(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MOST.characters ? `${text.slice(0, MOST.characters).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Nested objects give names such as `place.town`. A fact has them under `fields`; an output's value is plain. */
function fieldsOf(value: unknown, path: string, isPlain: boolean): [string, string][] {
  const fields = isObject(value) && !isPlain ? value.fields : value;
  if (!isObject(fields) || (isPlain && Object.keys(fields).length === 0)) return [[path || "value", written(value)]];
  return Object.entries(fields).flatMap(([name, inner]) => fieldsOf(inner, path ? `${path}.${name}` : name, isPlain));
}

function excerpt(fields: [string, string][]): unknown {
  const pieces = Array.from({ length: Math.ceil(fields.length / MOST.fields) }, (_, index) =>
    fields.slice(index * MOST.fields, (index + 1) * MOST.fields),
  );
  return { items: pieces[0] ?? [], total: fields.length, rest: pieces.slice(1).map((piece) => JSON.stringify(piece)) };
}

function factOf(fact: unknown): unknown {
  const text = (key: string) => (isObject(fact) && typeof fact[key] === "string" ? fact[key] : undefined);
  return {
    class: text("type"),
    stream: text("stream"),
    from: text("from"),
    fields: excerpt(fieldsOf(fact, "", false)),
  };
}

function entryOf({ facts, value, ...rest }: Detection): unknown {
  return { ...rest, facts: facts?.map(factOf) ?? [{ class: rest.output, fields: excerpt(fieldsOf(value, "", true)) }] };
}

/** From those that came last. Machines report side by side, so these are put in the order of their times. */
export function latest(lists: Found[], hasOutputs: boolean): Latest {
  const all = lists.flatMap(({ entries }) => entries.slice(0, SHOWN)).sort((one, other) => other.time - one.time);
  const unreadable = lists.reduce((sum, list) => sum + list.unreadable, 0);
  return { items: all.slice(0, SHOWN).map(entryOf), unreadable, has_outputs: hasOutputs };
}

function detectionIn(line: string): Detection | undefined {
  try {
    const found = parse(line) as Detection;
    const kinds = [found.rule, found.machine, found.action ?? "", found.time].map((value) => typeof value).join();
    const hasBody =
      found.output === undefined ? Array.isArray(found.facts) : typeof found.output === "string" && !found.facts;
    return kinds === "string,string,string,number" && hasBody ? found : undefined;
  } catch {
    return undefined;
  }
}

export async function searchFile(file: Blob, filter: Filter, signal: AbortSignal): Promise<Found> {
  // JSON has several ways to write other characters. These tell most lines apart without parsing them.
  const words = `${filter.rule}\n${filter.machine}`.match(/[\w ]+/g) ?? [];
  const found: Detection[] = [];
  let [number, unreadable] = [0, 0];
  for await (const lines of linesFromTheEnd(file, signal)) {
    for (const line of lines) {
      number += 1;
      if (line.trim() === "" || !words.every((word) => line.includes(word))) continue;
      const detection = detectionIn(line);
      if (!detection) unreadable += 1;
      else if (fits(detection, filter))
        found.push({ ...detection, number: 2 * number + Number("output" in detection) });
      if (found.length === SHOWN) return { entries: found, unreadable };
    }
  }
  return { entries: found, unreadable };
}
