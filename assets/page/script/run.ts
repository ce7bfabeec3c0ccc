// A run of a bundle, as the page reads it: from its endpoint while it goes on, or from the files that it left.

import { type Detection, type Filter, fits, type Latest, latest, parse, SHOWN, searchFile } from "./detections";

const LINK = /(https?:\/\/[^\s#]+)(?:#token=(\S+))?/;
const PATIENCE_MS = 10_000;
/** As many detections as a run keeps. */
const KEPT = 1000;
/** Of each rule, when more than those have come since the last look. */
const KEPT_OF_EACH = 10;

/** The run has answered that it will not, so asking again is of no use. */
class Refusal extends Error {
  override name = "Refusal";
}

interface Run {
  /** For the user to read. It never holds the token. */
  readonly name: string;
  readonly isLive: boolean;
  /** The text or the file of `status`, `stats` or `plan`, if the run has one. */
  text(part: string): Promise<string | Blob | undefined>;
  /** Fetches the newest detections, so that they can still be shown when the run has gone. */
  catchUp(run: string): Promise<void>;
  detections(filter: Filter): Promise<Latest>;
}

function newestFirst(detections: Detection[]): Detection[] {
  return [...new Map(detections.map((one) => [one.number, one])).values()].sort(
    (one, other) => other.number - one.number,
  );
}

class LiveRun implements Run {
  readonly isLive = true;
  readonly name: string;
  #base: URL;
  #headers: HeadersInit;
  #kept: Detection[] = [];
  /** The latest of each rule, the newest first, so that a busy rule hides no rare one. */
  #byRule = new Map<string, Detection[]>();
  #keptOf = "";
  #hasOutputs = false;

  constructor(address: string, token: string | undefined) {
    this.#base = new URL(address.endsWith("/") ? address : `${address}/`);
    this.#headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
    this.name = this.#base.host;
  }

  async text(route: string): Promise<string | undefined> {
    const response = await fetch(new URL(`v1/${route}`, this.#base), {
      headers: this.#headers,
      credentials: "omit",
      redirect: "error",
      referrerPolicy: "no-referrer",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 401) throw new Refusal("the token is missing or wrong");
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`it answers with status ${response.status}`);
    return response.text();
  }

  async #ask(query: Record<string, string>): Promise<Detection[]> {
    const text = await this.text(`detections?${new URLSearchParams(query)}`);
    return (parse(text ?? "") as { detections: Detection[] }).detections;
  }

  #remember(detections: Detection[]): Detection[] {
    for (const rule of new Set(detections.map((one) => one.rule))) {
      const own = detections.filter((one) => one.rule === rule);
      this.#byRule.set(rule, newestFirst([...own, ...(this.#byRule.get(rule) ?? [])]).slice(0, SHOWN));
    }
    return detections;
  }

  async catchUp(run: string): Promise<void> {
    if (run !== this.#keptOf) [this.#kept, this.#byRule, this.#keptOf] = [[], new Map(), run];
    const after = `${this.#kept[0]?.number ?? 0}`;
    const fresh = this.#remember(await this.#ask({ after, limit: `${KEPT}` }));
    this.#kept = [...fresh, ...this.#kept].slice(0, KEPT);
    this.#hasOutputs ||= fresh.some((one) => one.output !== undefined);
    if (fresh.length === KEPT) this.#remember(await this.#ask({ after, limit: `${KEPT_OF_EACH}`, by: "rule" }));
  }

  async detections(filter: Filter): Promise<Latest> {
    const isFiltered = filter.rule !== "" || filter.machine !== "";
    // The run does not tell the kinds apart.
    const query = { rule: filter.rule, machine: filter.machine, limit: `${filter.kind ? KEPT : SHOWN}` };
    // A run that has gone leaves what was heard of it.
    const asked = isFiltered ? this.#remember(await this.#ask(query).catch(() => [])) : [];
    const known = [asked, this.#kept, ...(isFiltered ? this.#byRule.values() : [])].flat();
    const entries = newestFirst(known.filter((one) => fits(one, filter)));
    return latest([{ entries, unreadable: 0 }], this.#hasOutputs);
  }
}

class StoredRun implements Run {
  readonly isLive = false;
  readonly name: string;
  #files: Map<string, Blob>;
  #search = new AbortController();

  constructor(files: { path: string; file: Blob }[]) {
    this.#files = new Map(files.map(({ path, file }) => [path.replace(/.*\//, ""), file]));
    this.name = files[0]?.path.match(/(.*)\//)?.[1] ?? "dropped files";
  }

  async text(part: string): Promise<Blob | undefined> {
    return this.#files.get(`${part}.json`);
  }

  async catchUp(): Promise<void> {}

  async detections(filter: Filter): Promise<Latest> {
    const [detections, outputs] = ["detections", "outputs"].map((kind) => this.#files.get(`${kind}.jsonl`));
    if (!detections && !outputs) throw new Error("there is no detections.jsonl among the run's files");
    this.#search.abort();
    this.#search = new AbortController();
    const files = [filter.kind !== "detections" && outputs, filter.kind !== "outputs" && detections];
    const searches = files.flatMap((file) => (file ? searchFile(file, filter, this.#search.signal) : []));
    return latest(await Promise.all(searches), Boolean(outputs?.size));
  }
}

/** From the line that a run prints, or any part of it that has the link. */
export function linkedRun(text: string): Run | undefined {
  const [, address, token] = text.match(LINK) ?? [];
  try {
    return address === undefined ? undefined : new LiveRun(address, token);
  } catch {
    return undefined;
  }
}

export function storedRun(files: { path: string; file: Blob }[]): Run {
  return new StoredRun(files);
}
