// Detections as the Output view lists them, and the search for the latest ones in a file of any size.

export const SHOWN = 100;
const PIECE_BYTES = 1 << 19;
const LINE_END = 10;
/** Of a fact's fields, and of the characters of one. */
const MOST = { fields: 200, characters: 2000 };

/** An empty name stands for all. */
export interface Filter {
  rule: string;
  machine: string;
}

export interface Detection {
  /** No other detection of the run has it. */
  number: number;
  rule: string;
  time: number;
  machine: string;
  action?: string;
  facts: unknown[];
}

/** `Latest` in src/app/page/run/figures.rs. */
export interface Latest {
  items: unknown[];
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

export function fits({ rule, machine }: Detection, filter: Filter): boolean {
  return [rule, ""].includes(filter.rule) && [machine, ""].includes(filter.machine);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !exact.isRawJSON?.(value);
}

function written(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MOST.characters ? `${text.slice(0, MOST.characters).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Nested objects give names such as `place.town`. */
function fieldsOf(value: unknown, path: string): [string, string][] {
  const fields = isObject(value) ? value.fields : undefined;
  if (!isObject(fields)) return [[path || "value", written(value)]];
  return Object.entries(fields).flatMap(([name, inner]) => fieldsOf(inner, path ? `${path}.${name}` : name));
}

function factOf(fact: unknown): unknown {
  const text = (key: string) => (isObject(fact) && typeof fact[key] === "string" ? fact[key] : undefined);
  const fields = fieldsOf(fact, "");
  const shown = { items: fields.slice(0, MOST.fields), total: fields.length };
  return { class: text("type"), stream: text("stream"), from: text("from"), fields: shown };
}

/** From those that came last. Machines report side by side, so these are put in the order of their times. */
export function latest(newestFirst: Detection[], unreadable = 0): Latest {
  const shown = newestFirst.slice(0, SHOWN).sort((one, other) => other.time - one.time);
  return { items: shown.map((one) => ({ ...one, facts: one.facts.map(factOf) })), unreadable };
}

async function* linesFromTheEnd(file: Blob, signal: AbortSignal): AsyncGenerator<string[]> {
  // `rest` is where the lines that were given start. A piece that holds no whole line is read again with the next.
  for (let [start, rest] = [file.size, file.size]; start > 0; ) {
    signal.throwIfAborted();
    start = Math.max(0, start - Math.max(PIECE_BYTES, rest - start));
    const bytes = new Uint8Array(await file.slice(start, rest).arrayBuffer());
    const first = start === 0 ? 0 : bytes.indexOf(LINE_END) + 1 || bytes.length;
    rest = start + first;
    yield new TextDecoder().decode(bytes.subarray(first)).split("\n").reverse();
  }
}

function detectionIn(line: string): Detection | undefined {
  try {
    const found = parse(line) as Detection;
    const kinds = [found.rule, found.machine, found.action ?? "", found.time].map((value) => typeof value).join();
    return kinds === "string,string,string,number" && Array.isArray(found.facts) ? found : undefined;
  } catch {
    return undefined;
  }
}

export async function searchFile(file: Blob, filter: Filter, signal: AbortSignal): Promise<Latest> {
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
      else if (fits(detection, filter)) found.push({ ...detection, number });
      if (found.length === SHOWN) return latest(found, unreadable);
    }
  }
  return latest(found, unreadable);
}
