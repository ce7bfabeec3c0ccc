// CodeMirror, as the page uses it. It keeps no history: the page has one for typing and every other change.

import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { languageOf } from "./languages";

/** Lines and columns count from 1, and columns count characters. */
interface Place {
  line: number;
  column: number;
  last_line: number;
  last_column: number;
}

interface Message {
  severity: "error" | "warning" | "note";
  place: Place;
  text: string;
  help?: string;
}

/** Given the new text after an edit, and the caret's line after the user has moved it. */
export type Listener = (textOrLine: string | number) => void;

const MOST_SHADED_LINES = 500;

const fromPage = Annotation.define<boolean>();
const shade = StateEffect.define<DecorationSet>();
const shadedLine = Decoration.line({ class: "cm-chosen" });
const shaded = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lines, change) => change.effects.find((effect) => effect.is(shade))?.value ?? lines.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** The one replacement that turns `old` into `text`, so that the view stays where it is. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  let kept = 0;
  while (from < shorter && old.charCodeAt(from) === text.charCodeAt(from)) from++;
  while (kept < shorter - from && old.charCodeAt(old.length - 1 - kept) === text.charCodeAt(text.length - 1 - kept)) {
    kept++;
  }
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export class Editor {
  private readonly view: EditorView;
  private readonly left = new Map<string, [EditorState, StateEffect<unknown>]>();
  private path = "";

  constructor(
    parent: HTMLElement,
    private readonly isEditable: boolean,
    private readonly listener: Listener,
  ) {
    this.view = new EditorView({ parent });
  }

  private extensions(path: string): Extension {
    const common = [lineNumbers(), languageOf(path), shaded, keymap.of([...defaultKeymap, ...searchKeymap])];
    const label = EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" });
    const own = this.isEditable
      ? [lintGutter(), bracketMatching(), EditorView.lineWrapping]
      : EditorState.readOnly.of(true);
    // CodeMirror would keep a crash of the listener to itself.
    const faults = EditorView.exceptionSink.of((error) => reportError(error));
    return [common, label, own, faults, EditorView.updateListener.of((update) => this.report(update))];
  }

  private report({ transactions, docChanged, selectionSet, state }: ViewUpdate): void {
    if (transactions.some((change) => change.annotation(fromPage))) return;
    if (docChanged) this.listener(state.doc.toString());
    else if (selectionSet) this.listener(state.doc.lineAt(state.selection.main.head).number);
  }

  private offset(line: number, column: number): number {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    return from + [...text.slice(0, 2 * column)].slice(0, column - 1).join("").length;
  }

  show(path: string, text: string): void {
    const { view } = this;
    if (path !== this.path) {
      this.left.set(this.path, [view.state, view.scrollSnapshot()]);
      this.path = path;
      const [state, scroll] = this.left.get(path) ?? [];
      view.setState(state ?? EditorState.create({ doc: text, extensions: this.extensions(path) }));
      view.dispatch({ effects: scroll ?? EditorView.scrollIntoView(0) });
    }
    const changes = difference(view.state.doc.toString(), text);
    if (changes.from === changes.to && changes.insert === "") return;
    const selection = { anchor: changes.from + view.state.toText(changes.insert).length };
    view.dispatch({ changes, selection, scrollIntoView: view.hasFocus, annotations: fromPage.of(true) });
  }

  mark(messages: Message[]): void {
    const diagnostics = messages.map(({ severity, place, text, help }): Diagnostic => {
      const from = this.offset(place.line, place.column);
      const end = place.last_line === place.line ? place.last_column : Number.MAX_SAFE_INTEGER;
      const to = Math.max(from, this.offset(place.line, end));
      const message = help ? `${text}\n${help}` : text;
      return { from, to, message, severity: severity === "note" ? "info" : severity };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  shade(place?: Place): void {
    const { doc } = this.view.state;
    const first = place?.line ?? 1;
    const last = Math.min(place?.last_line ?? 0, doc.lines, first + MOST_SHADED_LINES);
    const lines = Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index).from);
    this.view.dispatch({ effects: shade.of(Decoration.set(lines.map((from) => shadedLine.range(from)))) });
  }

  reveal(place: Place, takesFocus: boolean): void {
    const anchor = this.offset(place.line, place.column);
    const effects = EditorView.scrollIntoView(anchor, { y: "start", yMargin: 100 });
    this.view.dispatch({ selection: { anchor }, effects, annotations: fromPage.of(true) });
    if (takesFocus) this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }
}
