// The saved projects, in IndexedDB. src/app/page/shelf.rs decides what is written when.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

interface Header {
  id: string;
  name: string;
  version: number;
  saved_at: number;
}

interface Schema extends DBSchema {
  headers: { key: string; value: Header };
  documents: { key: string; value: unknown };
}

const NAME = "cep-planner";
const STORES = ["headers", "documents"] as const;

const otherTabs = new BroadcastChannel(NAME);
let opened: Promise<IDBPDatabase<Schema>> | undefined;
let hasAskedToPersist = false;
/** What is still to be written, by its id. It is kept here, where a crash of the WebAssembly leaves it whole. */
const held = new Map<string, [Header, unknown]>();
let writing: Promise<unknown> = Promise.resolve();

/** It is opened anew after a failure, or after the browser has closed it. */
async function database(): Promise<IDBPDatabase<Schema>> {
  const forget = () => {
    opened = undefined;
  };
  opened ??= openDB<Schema>(NAME, 1, {
    upgrade: (created) => {
      for (const store of STORES) created.createObjectStore(store);
    },
    // A later version of the page needs the database to itself.
    blocking: (_, __, event) => {
      (event.target as IDBDatabase).close();
      forget();
    },
    terminated: forget,
  });
  opened.catch(forget);
  return opened;
}

export async function listProjects(): Promise<Header[]> {
  return (await (await database()).getAll("headers")).sort((one, other) => other.saved_at - one.saved_at);
}

export async function loadProject(id: string): Promise<unknown[]> {
  const both = (await database()).transaction(STORES);
  return Promise.all(STORES.map((store) => both.objectStore(store).get(id)));
}

const sampleKey = (id: string): string => `${id} sample`;

export async function loadSample(id: string): Promise<unknown> {
  return (await database()).get("documents", sampleKey(id));
}

export async function saveSample(id: string, sample: unknown): Promise<void> {
  await (await database()).put("documents", sample, sampleKey(id));
}

export async function isStorageKept(): Promise<boolean> {
  return (await navigator.storage?.persisted().catch(() => false)) ?? false;
}

export function holdProject(header: Header, document: unknown): void {
  held.set(header.id, [header, document]);
}

export function releaseProject(id: string): void {
  held.delete(id);
}

export function unsavedProjects(): Header[] {
  return [...held.values()].map(([header]) => header);
}

export async function latestProject(id: string): Promise<[Header, unknown]> {
  const [header, document] = held.get(id) ?? (await loadProject(id));
  if (!header) throw new Error("the project was never changed, or has been deleted");
  return [header as Header, document];
}

/** Writes what is held. Gives the new version, or nothing if another tab has saved since the one given. */
export function saveProject(id: string, version: number): Promise<number | undefined> {
  const project = held.get(id);
  if (!project) return Promise.resolve(version);
  const saving = write({ ...project[0], version }, project[1]).then((saved) => {
    if (saved !== undefined && held.get(id) === project) held.delete(id);
    return saved;
  });
  writing = saving.catch(() => {});
  return saving;
}

/** Writes what is held as copies, which can harm no other tab's work. Gives their ids by those of the originals. */
export async function rescueProjects(): Promise<Map<string, string>> {
  await writing;
  const copies = new Map<string, string>();
  for (const [id, [header, document]] of [...held]) {
    const copy = { ...header, id: `${id}-${Date.now().toString(16)}`, name: `${header.name} (rescued)`, version: 0 };
    if ((await write(copy, document).catch(() => undefined)) === undefined) continue;
    held.delete(id);
    copies.set(id, copy.id);
  }
  return copies;
}

async function write(header: Header, document: unknown): Promise<number | undefined> {
  const both = (await database()).transaction(STORES, "readwrite");
  const put = async () => {
    const stored = await both.objectStore("headers").get(header.id);
    if (stored && stored.version !== header.version) return undefined;
    const version = header.version + 1;
    await both.objectStore("documents").put(document, header.id);
    await both.objectStore("headers").put({ ...header, version, saved_at: Date.now() }, header.id);
    return version;
  };
  const [version] = await Promise.all([put(), both.done]).catch((error) => {
    throw error?.name === "QuotaExceededError" ? new Error("the browser's storage is full") : error;
  });
  otherTabs.postMessage(header.id);
  // Otherwise the browser may clear the projects when its disk runs short, and Safari after a week without a visit.
  if (!hasAskedToPersist) navigator.storage?.persist().catch(() => {});
  hasAskedToPersist = true;
  return version;
}

export async function deleteProject(id: string): Promise<void> {
  held.delete(id);
  const both = (await database()).transaction(STORES, "readwrite");
  const deletions = STORES.map((store) => both.objectStore(store).delete(id));
  await Promise.all([...deletions, both.objectStore("documents").delete(sampleKey(id)), both.done]);
  otherTabs.postMessage(id);
}

/** The listener is given the id of each project that another tab saves or deletes. */
export function watchProjects(listener: (id: string) => void): void {
  otherTabs.addEventListener("message", (event) => listener(event.data));
}
