// Loads the worker. The query is the page's build id, which keeps a cache from answering with another build's files.
importScripts(`worker.js${location.search}`);
wasm_bindgen({ module_or_path: `worker_bg.wasm${location.search}` }).catch(reportError);
