// Reads the lines of a text file of any size, from the last to the first.

const PIECE_BYTES = 1 << 19;
const LONGEST_LINE_MB = 32;

interface Encoding {
  /** The bytes of a line feed. */
  feed: number[];
  decode(bytes: Uint8Array): string;
}

/** A run writes UTF-8, but a file that has been through an editor or PowerShell may not be that any more. */
async function encodingOf(file: Blob): Promise<Encoding> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const as = (name: string) => (bytes: Uint8Array) => new TextDecoder(name).decode(bytes);
  if ((first === 0xff && second === 0xfe) || second === 0) return { feed: [10, 0], decode: as("utf-16le") };
  if ((first === 0xfe && second === 0xff) || first === 0) return { feed: [0, 10], decode: as("utf-16be") };
  const decode = (bytes: Uint8Array) => {
    try {
      // As a stream, since a run that was killed may have stopped within a character.
      return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
    } catch {
      return as("windows-1252")(bytes);
    }
  };
  return { feed: [10], decode };
}

/** Where the first whole line starts, in a piece that starts at a whole unit. */
function firstLine(bytes: Uint8Array, feed: number[]): number {
  for (let at = 0; at < bytes.length; at += feed.length) {
    if (bytes[at] === feed[0] && bytes[at + feed.length - 1] === feed.at(-1)) return at + feed.length;
  }
  return bytes.length;
}

export async function* linesFromTheEnd(file: Blob, signal: AbortSignal): AsyncGenerator<string[]> {
  const { feed, decode } = await encodingOf(file);
  const size = file.size - (file.size % feed.length);
  // `rest` is where the lines that were given start. A piece that holds no whole line is read again with the next.
  for (let [start, rest] = [size, size]; start > 0; ) {
    signal.throwIfAborted();
    if (rest - start >= LONGEST_LINE_MB << 20) throw new Error(`a line is longer than ${LONGEST_LINE_MB} MB`);
    start = Math.max(0, start - Math.max(PIECE_BYTES, rest - start));
    const bytes = new Uint8Array(await file.slice(start, rest).arrayBuffer());
    const first = start === 0 ? 0 : firstLine(bytes, feed);
    rest = start + first;
    yield decode(bytes.subarray(first))
      .split(/\r\n?|\n/)
      .reverse();
  }
}
