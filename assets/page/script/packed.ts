// Fetches WebAssembly that the build has packed with xz, which takes a quarter less than any host's gzip.

import { XzReadableStream } from "xz-decompress";

export async function fetchPacked(url: string): Promise<Response> {
  const { ok, status, body } = await fetch(url);
  if (!ok || !body) throw new Error(`${url}: status ${status}`);
  return new Response(new XzReadableStream(body), { headers: { "Content-Type": "application/wasm" } });
}
