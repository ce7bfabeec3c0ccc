// What is left when the page's WebAssembly has crashed: says so, saves the work, and offers ways to go on.

import { exportProject } from "./export";
import { rescueProjects, unsavedProjects } from "./shelf";

/** In the tab's session storage, for as long as it shows a project. A tab that dies cannot take it away. */
const SHOWN = "cep-planner shown";

let shown: string | undefined;
let isShunning = false;
let hasCrashed = false;

function mark(id: string | undefined): void {
  try {
    if (id === undefined) sessionStorage.removeItem(SHOWN);
    else sessionStorage.setItem(SHOWN, id);
  } catch {
    // Without storage no project is opened at the start either.
  }
}

addEventListener("pagehide", () => mark(isShunning ? shown : undefined));
addEventListener("pageshow", (event) => event.persisted && mark(shown));

/** Called before a project is read, since that may be what kills the tab. */
export function noteProject(id: string): void {
  shown = id;
  mark(id);
}

/** The project that this tab died of, or that the user has chosen to start without. */
export function shunnedProject(): string | undefined {
  // A copy of a tab has its storage too, and so has one that the browser put to sleep.
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (visit?.type !== "reload" || (document as { wasDiscarded?: boolean }).wasDiscarded) return undefined;
  try {
    return sessionStorage.getItem(SHOWN) ?? undefined;
  } catch {
    return undefined;
  }
}

function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function reload(without: boolean): void {
  isShunning = without;
  location.reload();
}

/** Only the first cause counts. All that follow come from it. */
export async function crashed(cause: string): Promise<void> {
  if (hasCrashed) return;
  hasCrashed = true;
  const work = element("p", { className: "work" }, "Saving your work…");
  const actions = element("div", { className: "actions end" });
  const title = element("h2", { id: "crash-title" }, "The page has crashed");
  // A panic has its place and its message first. The console gets all of it.
  const gist = cause.split("\n", 2).join(" ").replace(/\.$/, "");
  const reason = element("p", { className: "cause hint" }, `The cause: ${gist}.`);
  console.error(cause);
  const dialog = element("dialog", { id: "crash", role: "alertdialog" }, title, work, reason, actions);
  dialog.setAttribute("aria-labelledby", title.id);
  // What lies behind it is dead, and would take typing that is never saved.
  dialog.addEventListener("close", () => dialog.showModal());
  document.body.append(dialog);
  dialog.showModal();

  const copy = shown === undefined ? undefined : (await rescueProjects()).get(shown);
  if (copy !== undefined) {
    noteProject(copy);
    history.replaceState(null, "", `#${copy}`);
  }
  const unsaved = unsavedProjects();
  const isSaved = unsaved.length === 0;
  work.textContent = isSaved
    ? "Your work is saved in this browser. Only the change that caused the crash may be missing."
    : "Your work could not be saved in this browser. Export it before you reload.";
  work.classList.toggle("bad", !isSaved);
  const complain = (error: Error) => work.after(element("p", { className: "bad" }, `No export: ${error.message}.`));
  const exporter = (id: string, label: string) =>
    element("button", { className: "export", onclick: () => exportProject(id).catch(complain) }, label);
  actions.append(...unsaved.map(({ id, name }) => exporter(id, `Export "${name}"`)));
  if (isSaved && shown !== undefined) {
    actions.append(exporter(shown, "Export the project"));
    actions.append(element("button", { className: "without", onclick: () => reload(true) }, "Start without it"));
  }
  const again = element("button", { className: isSaved ? "reload primary" : "reload" }, "Reload");
  again.onclick = () => reload(false);
  actions.append(again);
  (isSaved ? again : actions.querySelector("button"))?.focus();
}
