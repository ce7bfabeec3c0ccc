// Exports a project that the page has not opened, or cannot open. A worker of its own makes the zip.

import { saveFile } from "./files";
import { latestProject } from "./shelf";

declare const WORKER_URL: string;

/** As in src/app/protocol/mod.rs. */
type Reply = string | { Answer: [number, { Ok: Uint8Array<ArrayBuffer> } | { Err: string }] };

export function startWorker(): Worker {
  return new Worker(WORKER_URL);
}

export async function exportProject(id: string): Promise<void> {
  const [header, document] = await latestProject(id);
  const worker = startWorker();
  const zip = new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
    worker.onerror = () => reject(new Error("the planner's worker did not load"));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (data === "ready") worker.postMessage({ Ask: [0, { Project: [header.name, document] }] });
      else if (typeof data === "string") reject(new Error(data));
      else if ("Ok" in data.Answer[1]) resolve(data.Answer[1].Ok);
      else reject(new Error(data.Answer[1].Err));
    };
  });
  saveFile(`${header.name.replace(/[^\p{L}\p{N}]/gu, "-")}.zip`, await zip.finally(() => worker.terminate()));
}
