// Loads the planner's worker. The build fills in the names, which hold hashes of the files' contents.

import { watchForCrashes } from "../script/cause";
import { fetchPacked } from "../script/packed";

declare const WORKER_SCRIPT: string;
declare const WORKER_WASM: string;
declare const REST_WASM: string;
declare const RUNTIME_URL: string;
declare function wasm_bindgen(options: { module_or_path: Promise<Response> }): Promise<WebAssembly.Exports>;

let primary: WebAssembly.Exports;

/** The Java runtime's sources by their paths. Only a bundle needs them, so they are not part of the worker. */
async function fetchRuntime(): Promise<Record<string, string>> {
  const response = await fetch(RUNTIME_URL);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

/** It is called from the middle of the planner's code, which cannot wait for a promise. */
function loadRest(): void {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  try {
    request.open("GET", REST_WASM, false);
    request.send();
    new WebAssembly.Instance(new WebAssembly.Module(request.response), { primary });
  } catch (cause) {
    throw new WebAssembly.RuntimeError(`a part of it could not be loaded, so check the network (${cause})`);
  }
}

/** Stands in for the function of the rest that has this index in the last table, until the rest replaces it there. */
function placeholder(index: number): (...values: unknown[]) => unknown {
  return (...values) => {
    loadRest();
    const table = Object.values(primary).findLast((one) => one instanceof WebAssembly.Table);
    return table?.get(index)(...values);
  };
}

const placeholders = new Proxy({}, { get: (_, index) => placeholder(Number(index)) });
Object.assign(globalThis, { fetchRuntime, placeholders });
// A plain string tells the page that this worker cannot go on.
watchForCrashes((cause, event) => {
  event.preventDefault();
  postMessage(cause);
});
importScripts(WORKER_SCRIPT);
wasm_bindgen({ module_or_path: fetchPacked(WORKER_WASM) }).then((exports) => (primary = exports), reportError);
