// Runs the built worker on the first example. The page shows its answers while the worker itself is still loading.

import { runInThisContext } from "node:vm";

/**
 * @param {string} script the worker's JavaScript, as wasm-bindgen wrote it
 * @param {Buffer} wasm
 * @returns {Promise<unknown[]>} the findings, as in src/app/protocol/findings.rs
 */
export function planShowcase(script, wasm) {
  return new Promise((resolve, reject) => {
    const inbox = new EventTarget();
    /** @type {unknown[]} */
    const findings = [];
    /** @param {string | {About: [number, unknown]}} reply */
    const postMessage = (reply) => {
      if (reply === "ready") inbox.dispatchEvent(new MessageEvent("message", { data: "Showcase" }));
      else if (typeof reply === "string") reject(new Error(reply));
      else if (reply.About[1] === "Finished") resolve(findings);
      else if (["Opened", "Read", "Planned", "Sized"].some((kind) => kind in Object(reply.About[1]))) {
        findings.push(reply.About[1]);
      }
    };
    Object.assign(globalThis, {
      addEventListener: inbox.addEventListener.bind(inbox),
      postMessage: (/** @type {Parameters<typeof postMessage>[0]} */ reply) => setImmediate(postMessage, reply),
    });
    runInThisContext(`${script}; wasm_bindgen`)({ module_or_path: wasm }).catch(reject);
  });
}
