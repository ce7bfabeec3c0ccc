// What the page's Rust calls in JavaScript. src/app/page/glue.rs is the other side.

import { watchForCrashes } from "./cause";
import * as crash from "./crash";
import type { Listener } from "./editor";
import * as exporting from "./export";
import * as files from "./files";
import { keepFocus, revealDetails } from "./focus";
import { fetchPacked } from "./packed";
import * as run from "./run";
import * as shelf from "./shelf";
import * as theme from "./theme";
import * as updates from "./updates";
import * as viewport from "./viewport";

declare const SHOWCASE_URL: string;

const glue = {
  ...crash,
  ...exporting,
  ...files,
  ...run,
  ...shelf,
  ...theme,
  ...updates,
  ...viewport,
  fetchPacked,
  revealDetails,
  fetchShowcase: async (): Promise<unknown> => (await fetch(SHOWCASE_URL)).json(),
  openEditor: async (parent: HTMLElement, isEditable: boolean, listener: Listener): Promise<unknown> =>
    new (await import("./editor")).Editor(parent, isEditable, listener),
};

Object.assign(globalThis, { glue });
watchForCrashes(crash.crashed);
theme.restoreTheme();
keepFocus();
