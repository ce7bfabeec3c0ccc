// Files in and out: those of a drop, a paste or a chooser, with those in its folders; and downloads.

interface Dropped {
  path: string;
  file: File;
}

/** Hidden files and what builds leave behind, which can be far larger than a project. */
const IGNORED = /^(\..*|target|node_modules)$/;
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

async function filesOf(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const visible = (await entriesOf(entry as FileSystemDirectoryEntry)).filter(({ name }) => !IGNORED.test(name));
  return (await Promise.all(visible.map(filesOf))).flat();
}

/** Must be called during the event, after which the browser empties `transfer`. */
export async function droppedFiles(transfer: DataTransfer): Promise<Dropped[]> {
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
  return all.filter(({ path }) => !path.split("/").some((part, depth) => depth > 0 && IGNORED.test(part)));
}

export function saveFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}
