// Highlighting for DRL, JSON, Java and XML. The colours are in the style sheet, which knows light from dark.

import { json } from "@codemirror/lang-json";
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { clike, java } from "@codemirror/legacy-modes/mode/clike";
import { xml } from "@codemirror/legacy-modes/mode/xml";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const words = (text: string) => Object.fromEntries(text.split(/\s+/).map((word) => [word, true]));

const drl = clike({
  name: "drl",
  keywords: words(`package import global function declare query rule Rule extends when then end salience dialect
    enabled duration timer calendars and or not exists forall from collect accumulate eval over window in matches
    contains memberOf this after before during coincides includes meets overlaps starts finishes insert insertLogical
    modify update delete retract new if else for while return static`),
  types: words("boolean byte char double float int long short void String"),
  atoms: words("true false null"),
  hooks: {
    // In a shorthand rule's action, an apostrophe within a word opens no string.
    "'": (stream: StringStream) => (/\w/.test(stream.string.charAt(stream.start - 1)) ? null : false),
    "@": (stream: StringStream) => stream.eatWhile(/\w/) && "meta",
    $: (stream: StringStream) => stream.eatWhile(/\w/) && "labelName",
  },
});

const LANGUAGES: Record<string, Extension> = {
  drl: StreamLanguage.define(drl),
  java: StreamLanguage.define(java),
  xml: StreamLanguage.define(xml),
  json: json(),
};

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], class: "code-keyword" },
  { tag: tags.string, class: "code-string" },
  { tag: [tags.number, tags.atom, tags.bool, tags.null], class: "code-number" },
  { tag: tags.comment, class: "code-comment" },
  { tag: [tags.meta, tags.typeName, tags.labelName, tags.propertyName], class: "code-name" },
]);

export function languageOf(path: string): Extension {
  return [LANGUAGES[path.toLowerCase().split(".").pop() ?? ""] ?? [], syntaxHighlighting(colours)];
}
