// Reads the lines of a text file of any size, from the last to the first.

const PIECE_BYTES = 1 << 19;
const LONGEST_LINE_MB = 32;

interface Encoding {
  name: string;
  /** The bytes of a line feed. */
  feed: number[];
}

/** A run writes UTF-8, but PowerShell saves a file as UTF-16 with a byte-order mark. */
async function encodingOf(file: Blob): Promise<Encoding> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first === 0xff && second === 0xfe) return { name: "UTF-16LE", feed: [10, 0] };
  if (first === 0xfe && second === 0xff) return { name: "UTF-16BE", feed: [0, 10] };
  return { name: "UTF-8", feed: [10] };
}

/** The number of the first line whose bytes do not fit, in a file that has one. */
async function firstMisfit(file: Blob, name: string): Promise<number> {
  const decoder = new TextDecoder(name);
  let line = 1;
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    const text = decoder.decode(await file.slice(start, start + PIECE_BYTES).arrayBuffer(), { stream: true });
    const [sound = "", ...rest] = text.split("\ufffd", 2);
    line += sound.split("\n").length - 1;
    if (rest.length > 0) break;
  }
  return line;
}

/** Where the first whole line starts, in a piece that starts at a whole unit. */
function firstLine(bytes: Uint8Array, feed: number[]): number {
  for (let at = 0; at < bytes.length; at += feed.length) {
    if (bytes[at] === feed[0] && bytes[at + feed.length - 1] === feed.at(-1)) return at + feed.length;
  }
  return bytes.length;
}

export async function* linesFromTheEnd(file: Blob, signal: AbortSignal): AsyncGenerator<string[]> {
  const { name, feed } = await encodingOf(file);
  const size = file.size - (file.size % feed.length);
  // `rest` is where the lines that were given start. A piece that holds no whole line is read again with the next.
  for (let [start, rest] = [size, size]; start > 0; ) {
    signal.throwIfAborted();
    if (rest - start >= LONGEST_LINE_MB << 20) throw new Error(`a line is longer than ${LONGEST_LINE_MB} MB`);
    start = Math.max(0, start - Math.max(PIECE_BYTES, rest - start));
    const bytes = new Uint8Array(await file.slice(start, rest).arrayBuffer());
    const first = start === 0 ? 0 : firstLine(bytes, feed);
    rest = start + first;
    let text: string;
    try {
      // As a stream, since a run that was killed may have stopped within a character.
      text = new TextDecoder(name, { fatal: true }).decode(bytes.subarray(first), { stream: true });
    } catch {
      throw new Error(`line ${await firstMisfit(file, name)} is not ${name}; save the file as UTF-8`);
    }
    yield text.split(/\r\n?|\n/).reverse();
  }
}
