// Keeps the keyboard's place when what had the focus goes away, and brings the details into a narrow window.

/** What has the focus, and all that holds it, from the nearest. */
let trail: Element[] = [];

function isUsable(element: Element): boolean {
  return element.isConnected && !element.matches(":disabled");
}

function restore(): void {
  const [lost] = trail;
  if (!lost || isUsable(lost) || ![document.body, lost, null].includes(document.activeElement)) return;
  const twin = lost.id === "" ? null : document.getElementById(lost.id);
  const heir = [twin, ...trail].find((element) => element && isUsable(element));
  if (!(heir instanceof HTMLElement || heir instanceof SVGElement)) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

export function keepFocus(): void {
  addEventListener("focusin", (event) => {
    trail = event.composedPath().filter((target) => target instanceof Element);
  });
  addEventListener("focusout", ({ target }) => {
    // By then, an element that is being removed is gone. One that is still there was left on purpose.
    queueMicrotask(() => {
      if (target instanceof Element && target === trail[0] && isUsable(target) && document.hasFocus()) trail = [];
    });
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled"] };
  new MutationObserver(restore).observe(document.documentElement, changes);
}

export function revealDetails(): void {
  requestAnimationFrame(() => {
    const details = document.getElementById("inspector");
    if (details && details.getBoundingClientRect().top > innerHeight - 100) details.scrollIntoView();
  });
}
