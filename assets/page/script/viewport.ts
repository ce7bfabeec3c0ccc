// Pan and zoom. A viewport is an ordinary scrolling box, so arrow keys, wheels and fingers pan it too.

const ZOOM = { least: 0.2, most: 10 };
/** A press that moves less is a click. */
const DRAG_PIXELS = 4;
const KEYS: Record<string, number> = { "+": 1.25, "=": 1.25, "-": 0.8, "0": 0 };

/** Keeps the point at (x, y) of the viewport in its place. A factor of 0 goes back to the first size. */
export function zoom(viewport: HTMLElement, factor: number, x = viewport.clientWidth / 2, y = 0): void {
  const old = Number(viewport.style.getPropertyValue("--zoom") || 1);
  const next = factor === 0 ? 1 : Math.min(ZOOM.most, Math.max(ZOOM.least, old * factor));
  const [left, top] = [viewport.scrollLeft + x, viewport.scrollTop + y];
  viewport.style.setProperty("--zoom", String(next));
  if (factor === 0) viewport.scrollTo(0, 0);
  else viewport.scrollTo((left * next) / old - x, (top * next) / old - y);
}

export function enablePanning(viewport: HTMLElement): void {
  let grip: { x: number; y: number; left: number; top: number } | undefined;
  viewport.addEventListener("pointerdown", ({ pointerType, button, clientX, clientY, target }) => {
    const isGrip = pointerType === "mouse" && button === 0 && target !== viewport;
    grip = isGrip ? { x: clientX, y: clientY, left: viewport.scrollLeft, top: viewport.scrollTop } : undefined;
  });
  viewport.addEventListener("pointermove", ({ buttons, clientX, clientY, pointerId }) => {
    if (!grip || buttons !== 1) return;
    if (Math.hypot(clientX - grip.x, clientY - grip.y) >= DRAG_PIXELS) viewport.setPointerCapture(pointerId);
    if (viewport.hasPointerCapture(pointerId)) {
      viewport.scrollTo(grip.left + grip.x - clientX, grip.top + grip.y - clientY);
    }
  });
  viewport.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    const factor = KEYS[key];
    if (factor !== undefined && !ctrlKey && !metaKey) zoom(viewport, factor);
  });
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoom(viewport, Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
  };
  viewport.addEventListener("wheel", onWheel, { passive: false });
}

/** `scrollIntoView` would move the whole page too, in a narrow window. */
export function scrollTo(pane: HTMLElement, selector: string): void {
  // Measuring now would lay the whole page out within the task that has just changed it.
  requestAnimationFrame(() => scrollAtOnce(pane, selector));
}

function scrollAtOnce(pane: HTMLElement, selector: string): void {
  const [box, part] = [pane.getBoundingClientRect(), pane.querySelector(selector)?.getBoundingClientRect()];
  if (!part) return;
  if (part.top < box.top || part.bottom > box.bottom) pane.scrollTop += part.top - box.top - box.height / 3;
  if (part.right < box.left || part.left > box.right) pane.scrollLeft += part.left - box.left - box.width / 3;
}
