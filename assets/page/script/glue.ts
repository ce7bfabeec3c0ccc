// What the page's Rust calls in JavaScript. src/app/page/glue.rs is the other side.

import { watchForCrashes } from "./cause";
import { crashed, noteProject, shunnedProject } from "./crash";
import type { Listener } from "./editor";
import { exportProject, startWorker } from "./export";
import { chosenFiles, droppedFiles, firstForeignLine, saveFile } from "./files";
import { linkedRun, storedRun } from "./run";
import * as shelf from "./shelf";
import { restoreTheme, switchTheme } from "./theme";
import { keepOffline, update } from "./updates";
import * as viewport from "./viewport";

declare const SHOWCASE_URL: string;

const glue = {
  ...shelf,
  ...viewport,
  chosenFiles,
  droppedFiles,
  firstForeignLine,
  saveFile,
  linkedRun,
  storedRun,
  switchTheme,
  keepOffline,
  update,
  crashed,
  noteProject,
  shunnedProject,
  exportProject,
  startWorker,
  fetchShowcase: async (): Promise<unknown> => (await fetch(SHOWCASE_URL)).json(),
  openEditor: async (parent: HTMLElement, isEditable: boolean, listener: Listener): Promise<unknown> =>
    new (await import("./editor")).Editor(parent, isEditable, listener),
};

Object.assign(globalThis, { glue });
watchForCrashes(crashed);
restoreTheme();
