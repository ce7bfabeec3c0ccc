// The saved projects, in IndexedDB. src/app/page/shelf.rs decides what is written when.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

interface Header {
  id: string;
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

/** Gives the new version, or nothing if another tab has saved since the header's. */
export async function saveProject(header: Header, document: unknown): Promise<number | undefined> {
  const both = (await database()).transaction(STORES, "readwrite");
  const write = async () => {
    const stored = await both.objectStore("headers").get(header.id);
    if (stored && stored.version !== header.version) return undefined;
    const version = header.version + 1;
    await both.objectStore("documents").put(document, header.id);
    await both.objectStore("headers").put({ ...header, version, saved_at: Date.now() }, header.id);
    return version;
  };
  const [version] = await Promise.all([write(), both.done]).catch((error) => {
    throw error?.name === "QuotaExceededError" ? new Error("the browser's storage is full") : error;
  });
  otherTabs.postMessage(header.id);
  // Otherwise the browser may clear the projects when its disk runs short.
  if (!hasAskedToPersist) navigator.storage?.persist().catch(() => {});
  hasAskedToPersist = true;
  return version;
}

export async function deleteProject(id: string): Promise<void> {
  const both = (await database()).transaction(STORES, "readwrite");
  await Promise.all([...STORES.map((store) => both.objectStore(store).delete(id)), both.done]);
  otherTabs.postMessage(id);
}

/** The listener is given the id of each project that another tab saves or deletes. */
export function watchProjects(listener: (id: string) => void): void {
  otherTabs.addEventListener("message", (event) => listener(event.data));
}
