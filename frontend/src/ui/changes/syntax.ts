// Reads the host's hunks, and colours their lines.
import {
  markEdits,
  parseDiff,
  tokenize,
  type ChangeData,
  type HunkData,
  type TokenNode,
  type TokenizeOptions,
} from "react-diff-view";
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

const known = new Set(refractor.listLanguages());

export function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = languages.get(ending) ?? ending;
  return known.has(language) ? language : undefined;
}

/** Code must not be able to hide or reorder itself on a reviewer's screen. */
export function spellHidden(text: string): string {
  return text.replace(
    /[\0-\b\v-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g,
    (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}

/** A line of a diff. A removed one has the new number of the line that follows it, and an added one the old. */
export interface Line {
  type: ChangeData["type"];
  oldNumber: number;
  newNumber: number;
  text: string;
}

export interface Hunk {
  /** What git takes for the function that it is in. */
  heading: string;
  lines: Line[];
}

export function parseHunks(hunks: string): Hunk[] {
  if (hunks === "") return [];
  // A carriage return is worth showing only where some lines lack it.
  const mixed = /^[ +-]([^\n]*[^\r\n])?\n(?!\\)/m.test(hunks);
  const text = spellHidden(hunks.replaceAll("\r\n", mixed ? "␍\n" : "\n")).replace(
    /^([+-].*)\n\\ .*/gm,
    "$1‹no newline›",
  );
  const parsed = parseDiff(`diff --git a/f b/f\nindex 0..1 100644\n--- a/f\n+++ b/f\n${text}`)[0]?.hunks ?? [];
  return parsed.map(({ content, oldStart, newStart, changes }) => {
    // A side without lines is named by the line before it.
    let oldNumber = changes.some(({ type }) => type !== "insert") ? oldStart : oldStart + 1;
    let newNumber = changes.some(({ type }) => type !== "delete") ? newStart : newStart + 1;
    const lines = changes.map(({ type, content }) => {
      const line = { type, oldNumber, newNumber, text: content };
      if (type !== "insert") oldNumber++;
      if (type !== "delete") newNumber++;
      return line;
    });
    return { heading: content.replace(/^@@.*?@@ ?/, ""), lines };
  });
}

/** The lines of a whole file, as a diff would show them. */
export function splitLines(text: string): string[] {
  return text === "" ? [] : spellHidden(text.replaceAll("\r\n", "\n")).replace(/\n$/, "").split("\n");
}

// react-diff-view expects the list of nodes that refractor returned before version 4.
const highlighter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children };

// Colouring runs on the page's one thread. So it is done a stretch at a time, when that is first
// drawn, and not at all for minified code, which can keep it for seconds.
const stretchLines = 60;
const maxColouredWidth = 1000;
// Finding the changed words takes time by the square of their length.
const maxComparedChars = 3000;

/** Gives a line's colours, or nothing if it stays plain. */
export type Colours = (line: Line) => TokenNode[] | undefined;

/** Colours consecutive lines of a file. */
export function colour(lines: Line[], path: string): Colours {
  const stretches = new Map<Line, Line[]>();
  let stretch: Line[] = [];
  for (const line of lines) {
    stretches.set(line, stretch);
    stretch.push(line);
    // A blank line is the least likely to be inside a comment or a string.
    if (stretch.length >= (line.text === "" ? stretchLines : 2 * stretchLines)) stretch = [];
  }
  const done = new Map<Line, TokenNode[] | undefined>();
  return (line) => {
    if (!done.has(line)) {
      const own = stretches.get(line) ?? [];
      const tokens = colourStretch(own, path);
      own.forEach((each, i) => done.set(each, tokens[i]));
    }
    return done.get(line);
  };
}

function colourStretch(lines: Line[], path: string): (TokenNode[] | undefined)[] {
  const [first] = lines;
  if (!first || lines.some(({ text }) => text.length > maxColouredWidth)) return [];
  // The library colours from line 1, so the stretch is numbered as if it began there.
  const numbered = lines.map(({ type, text, oldNumber, newNumber }) => ({
    type,
    content: text,
    oldLineNumber: oldNumber - first.oldNumber + 1,
    newLineNumber: newNumber - first.newNumber + 1,
  }));
  const changes = numbered.map((line): ChangeData => {
    const { type, content, oldLineNumber, newLineNumber } = line;
    if (type === "normal") return { ...line, type, isNormal: true };
    if (type === "insert") return { type, content, lineNumber: newLineNumber, isInsert: true };
    return { type, content, lineNumber: oldLineNumber, isDelete: true };
  });
  const hunks: HunkData[] = [{ content: "", oldStart: 1, newStart: 1, oldLines: 0, newLines: 0, changes }];
  const changed = lines.reduce((sum, { type, text }) => sum + (type === "normal" ? 0 : text.length), 0);
  const enhancers = changed > maxComparedChars ? [] : [markEdits(hunks)];
  const language = languageOf(path);
  const options = { highlight: !!language, language, refractor: highlighter, enhancers };
  const tokens = tokenize(hunks, options as unknown as TokenizeOptions);
  return numbered.map((line) =>
    line.type === "delete" ? tokens.old[line.oldLineNumber - 1] : tokens.new[line.newLineNumber - 1],
  );
}
