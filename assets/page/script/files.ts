// Files in and out: those of a drop, a paste or a chooser, with those in its folders; and downloads.

interface Dropped {
  path: string;
  file: File;
}

/** The planner's own rules, so that what it would pass over or refuse, and may be vast, is not even walked. */
interface Bounds {
  /** A build's own file, and the folder that it leaves beside it. */
  builds: [string, string][];
  most_files: number;
}

const HIDDEN = /^(\..*|node_modules)$/;
/** A browser may ask where to save a file before it reads it. */
const KEEP_DOWNLOAD_MS = 600_000;

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // A reader gives a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

/** Must be called during the event, after which the browser empties `transfer`. */
export async function droppedFiles(transfer: DataTransfer, { builds, most_files }: Bounds): Promise<Dropped[]> {
  let count = 0;
  const filesOf = async (entry: FileSystemEntry): Promise<Dropped[]> => {
    // The one that is too many is given too, for the planner to refuse.
    if (count > most_files) return [];
    if (entry.isFile) {
      count += 1;
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      return [{ path: entry.fullPath.slice(1), file }];
    }
    const entries = await entriesOf(entry as FileSystemDirectoryEntry);
    const products = builds.flatMap(([mark, folder]) => (entries.some(({ name }) => name === mark) ? folder : []));
    const visible = entries.filter(({ name }) => !HIDDEN.test(name) && !products.includes(name));
    return (await Promise.all(visible.map(filesOf))).flat();
  };
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry) return filesOf(entry);
    const file = item.getAsFile();
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

export function chosenFiles(files: FileList): Dropped[] {
  const all = [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  return all.filter(({ path }) => !path.split("/").some((part, depth) => depth > 0 && HIDDEN.test(part)));
}

/** The first line with a letter outside ASCII, or the part of it around that letter. It is only for show. */
export function firstForeignLine(bytes: Uint8Array, encoding: string): string {
  const text = new TextDecoder(encoding).decode(bytes);
  const at = Math.max(0, text.search(/\P{ASCII}/u));
  const before = text.slice(Math.max(0, at - 40), at).split(/[\r\n]/);
  return `${before.at(-1)}${text.slice(at, at + 40).split(/[\r\n]/)[0]}`.trim();
}

export function saveFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}
