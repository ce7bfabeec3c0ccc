// A run of a bundle, as the page reads it: from its endpoint while it goes on, or from the files that it left.

import { type Detection, type Filter, fits, type Latest, latest, parse, SHOWN, searchFile } from "./detections";

const LINK = /(https?:\/\/[^\s#]+)(?:#token=(\S+))?/;
const PATIENCE_MS = 10_000;
/** As many detections as a run keeps. */
const KEPT = 1000;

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

class LiveRun implements Run {
  readonly isLive = true;
  readonly name: string;
  #base: URL;
  #headers: HeadersInit;
  #kept: Detection[] = [];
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

  async catchUp(run: string): Promise<void> {
    const kept = run === this.#keptOf ? this.#kept : [];
    const fresh = await this.#ask({ after: `${kept[0]?.number ?? 0}`, limit: `${KEPT}` });
    this.#kept = [...fresh, ...kept].slice(0, KEPT);
    this.#keptOf = run;
    this.#hasOutputs ||= fresh.some((one) => one.output !== undefined);
  }

  async detections(filter: Filter): Promise<Latest> {
    const kept = this.#kept.filter((one) => fits(one, filter));
    const isFiltered = filter.rule !== "" || filter.machine !== "";
    // The run does not tell the kinds apart.
    const query = { rule: filter.rule, machine: filter.machine, limit: `${filter.kind ? KEPT : SHOWN}` };
    const entries = (isFiltered ? await this.#ask(query).catch(() => kept) : kept).filter((one) => fits(one, filter));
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
