// Loads the planner's worker. The build fills in the names, which hold hashes of the files' contents.

import { watchForCrashes } from "../script/cause";

declare const WORKER_SCRIPT: string;
declare const WORKER_WASM: string;
declare const RUNTIME_URL: string;
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

/** The Java runtime's sources by their paths. Only a bundle needs them, so they are not part of the worker. */
async function fetchRuntime(): Promise<Record<string, string>> {
  const response = await fetch(RUNTIME_URL);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

Object.assign(globalThis, { fetchRuntime });
// A plain string tells the page that this worker cannot go on.
watchForCrashes((cause, event) => {
  event.preventDefault();
  postMessage(cause);
});
importScripts(WORKER_SCRIPT);
wasm_bindgen({ module_or_path: WORKER_WASM }).catch(reportError);
