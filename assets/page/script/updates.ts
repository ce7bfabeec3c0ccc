// The page's side of the service worker: installs it, and moves to a new version when no work can be lost.

const CHECK_MS = 3_600_000;
const RETRY_MS = 200;

let registration: ServiceWorkerRegistration | undefined;
let isTouched = false;
for (const kind of ["pointerdown", "keydown", "drop"]) {
  addEventListener(kind, () => (isTouched = true), { capture: true, once: true });
}

/** `tell` is given "offline" once the site works with no network, and "update" when a new version waits. */
export async function keepOffline(isSaved: () => boolean, tell: (news: string) => void): Promise<void> {
  const workers = navigator.serviceWorker;
  const reloadOnceSaved = () => (isSaved() ? location.reload() : setTimeout(reloadOnceSaved, RETRY_MS));
  let isControlled = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (isControlled) reloadOnceSaved();
    isControlled = true;
  });

  const found = await workers.register("offline.js", { updateViaCache: "none" });
  registration = found;
  const offer = () => {
    if (!found.waiting || !found.active) return;
    if (!isTouched) found.waiting.postMessage("if alone");
    tell("update");
  };
  const watch = () => found.installing?.addEventListener("statechange", offer);
  found.addEventListener("updatefound", watch);
  watch();
  offer();
  workers.ready.then(() => tell("offline"));

  // It fails with no network, which is no fault here.
  const check = () => found.update().catch(() => {});
  check();
  setInterval(check, CHECK_MS);
  addEventListener("online", check);
}

export function update(): void {
  if (registration?.waiting) registration.waiting.postMessage("asked");
  else location.reload();
}
