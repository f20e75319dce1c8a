// Turns the host's hunks into what react-diff-view draws.
import { markEdits, parseDiff, tokenize, type HunkData, type HunkTokens, type TokenizeOptions } from "react-diff-view";
import { refractor } from "refractor";
import docker from "refractor/docker";
import jsx from "refractor/jsx";
import powershell from "refractor/powershell";
import toml from "refractor/toml";
import tsx from "refractor/tsx";

for (const language of [docker, jsx, powershell, toml, tsx]) refractor.register(language);

/** Endings that refractor does not know by themselves. */
const languages = new Map(
  Object.entries({
    cc: "cpp",
    cjs: "js",
    h: "c",
    hpp: "cpp",
    htm: "html",
    m: "objectivec",
    mjs: "js",
    mk: "makefile",
    mts: "ts",
    pl: "perl",
    ps1: "powershell",
    rs: "rust",
    vue: "html",
    zsh: "bash",
  }),
);

export function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = languages.get(ending) ?? ending;
  return refractor.listLanguages().includes(language) ? language : undefined;
}

/** Code must not be able to hide or reorder itself on a reviewer's screen. */
export function reveal(text: string): string {
  return text.replace(
    /[\0-\b\v-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g,
    (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}

export function parseHunks(hunks: string): HunkData[] {
  if (hunks === "") return [];
  // A carriage return is worth showing only where some lines lack it.
  const mixed = /^[ +-]([^\n]*[^\r\n])?\n(?!\\)/m.test(hunks);
  const text = reveal(hunks.replaceAll("\r\n", mixed ? "␍\n" : "\n"));
  return parseDiff(`diff --git a/f b/f\nindex 0..1 100644\n--- a/f\n+++ b/f\n${text}`)[0]?.hunks ?? [];
}

// react-diff-view expects the list of nodes that refractor returned before version 4.
const highlighter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children };

// Colouring runs on the page's one thread, and minified code can keep it for seconds.
const maxColouredLines = 2000;
const maxColouredWidth = 1000;

export function colour(hunks: HunkData[], path: string): HunkTokens | null {
  const changes = hunks.flatMap((hunk) => hunk.changes);
  if (changes.length > maxColouredLines || changes.some(({ content }) => content.length > maxColouredWidth))
    return null;
  const language = languageOf(path);
  const options = { highlight: !!language, language, refractor: highlighter, enhancers: [markEdits(hunks)] };
  return tokenize(hunks, options as unknown as TokenizeOptions);
}
