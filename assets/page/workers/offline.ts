// The service worker: keeps one whole version of the site, and serves nothing of another.

declare const self: ServiceWorkerGlobalScope;
/** The hash of each file but the index, by its name. */
declare const FILES: Record<string, string>;
/** This version's name, which its index holds too. */
declare const VERSION: string;

// Several copies of the site may share an origin, and with it the caches.
const PREFIX = `cep-planner ${self.registration.scope} `;
const CACHE = PREFIX + VERSION;
const INDEX = self.registration.scope;

async function fetchWhole(name: string, options: RequestInit): Promise<Response> {
  const response = await fetch(name, options);
  if (!response.ok) throw new Error(`${name}: status ${response.status}`);
  return response;
}

/** Fails if the host is halfway through an upload. The version in use then stays, and the next visit tries again. */
async function install(): Promise<void> {
  const index = await fetchWhole(INDEX, { cache: "reload" }).catch(() => fetchWhole("index.html", { cache: "reload" }));
  const text = await index.text();
  if (!text.includes(VERSION)) throw new Error("the index is of another version");
  const cache = await caches.open(CACHE);
  const keep = async ([name, integrity]: [string, string]) => {
    const again = () => fetchWhole(name, { integrity, cache: "reload" });
    await cache.put(name, await fetchWhole(name, { integrity, cache: "force-cache" }).catch(again));
  };
  await Promise.all(Object.entries(FILES).map(keep));
  await cache.put(INDEX, new Response(text, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
}

async function activate(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  const url = request.url.replace(/[?#].*/, "");
  const kept = await caches.match(url === `${INDEX}index.html` ? INDEX : url, { cacheName: CACHE, ignoreVary: true });
  return kept ?? fetch(request);
}

/** Unasked, it takes over only from a single tab, since the others would have to reload in the middle of their work. */
async function takeOver(isAsked: boolean): Promise<void> {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (isAsked || tabs.filter((tab) => tab.url.startsWith(INDEX)).length <= 1) await self.skipWaiting();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => event.waitUntil(takeOver(event.data === "asked")));
self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(INDEX)) event.respondWith(answer(event.request));
});
