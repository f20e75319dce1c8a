// A review as one flat list of rows, so that only those in sight need be drawn.
import type { FileChange } from "../../api/wire";
import type { Remark } from "./edits";
import type { FileDiff } from "./loader";
import { colour, spellHidden, type Colours, type Line } from "./syntax";
import { omissionOf, showPath, withoutLines } from "./words";

/** Lines of the old file, which keep their numbers while the agent edits. Both ends are included. */
export type Span = readonly [from: number, to: number];

type Part =
  | { kind: "file"; folded: boolean }
  | { kind: "note"; text: string; filtered?: boolean }
  | { kind: "unread" }
  /** Between lines: those that are `hidden` there, and the `hunk` of the host's diff that begins, from 1. */
  | { kind: "bar"; hidden?: Span; hunk?: number; within?: string }
  /** Side by side it has two places, of which one may be empty. */
  | { kind: "line"; lines: (Line | undefined)[]; colours: Colours }
  /** It is `apart` if it is not right below its line. */
  | { kind: "comment"; name: string; apart: boolean };

type Place = { key: string; height: number; heading?: boolean };

export type FileRow = Part & Place & { file: FileChange };
export type Row =
  FileRow | (Place & { file?: undefined } & (Extract<Part, { kind: "comment" }> | { kind: "elsewhere" }));

/** All that a file's rows are made from. */
export interface Section {
  file: FileChange;
  diff?: FileDiff;
  folded: boolean;
  sideBySide: boolean;
  /** The context that was asked for. */
  opened: readonly Span[];
  remarks: Remark[];
}

// As changes.css draws them.
const heights = { file: 33, note: 35, bar: 26, line: 19, comment: 49 };
const maxGuessedLines = 300;
const gitContext = 3;

export const fileKey = (path: string) => `file ${path}`;
export const commentKey = (name: string) => `comment ${name}`;

function commentRow({ name }: Remark, apart: boolean) {
  return { kind: "comment", key: commentKey(name), height: heights.comment, name, apart } as const;
}

/** The comments on files that the review does not list. */
export function rowsElsewhere(remarks: Remark[]): Row[] {
  if (remarks.length === 0) return [];
  const head = { kind: "elsewhere", key: "elsewhere", height: heights.file, heading: true } as const;
  return [head, ...remarks.map((remark) => commentRow(remark, true))];
}

export function rowsOf(section: Section): FileRow[] {
  const { file, diff, folded, remarks } = section;
  const head: FileRow = { kind: "file", key: fileKey(file.path), height: heights.file, heading: true, file, folded };
  const apart = remarks.map((remark) => ({ ...commentRow(remark, true), file }));
  if (folded) return [head, ...apart];

  const note = (text: string, filtered?: boolean): FileRow => ({
    kind: "note",
    key: `note ${file.path}\n${text}`,
    height: heights.note,
    file,
    text,
    filtered,
  });
  const start = file.old_path ? [head, note(`Was ${showPath(file.old_path)}`)] : [head];
  const omitted = file.omitted ?? diff?.omitted;
  if (omitted) return [...start, note(omissionOf(file, omitted), omitted === "filtered"), ...apart];
  if (!diff) {
    const lines = Math.min(
      file.added + file.removed + (file.kind === "modified" ? 2 * gitContext : 0),
      maxGuessedLines,
    );
    const height = Math.max(1, lines) * heights.line + (file.kind === "modified" ? 2 * heights.bar : 0);
    return [...start, { kind: "unread", key: `unread ${file.path}`, height, file }, ...apart];
  }
  if (diff.hunks.length > 0) return [...start, ...withComments(lineRows(section, diff), section)];
  const text = diff.error ?? withoutLines(file);
  return [...start, ...(text ? [note(text)] : []), ...apart];
}

function lineRows({ file, sideBySide, opened, remarks }: Section, { hunks, whole }: FileDiff): FileRow[] {
  const parts: Extract<Part, { kind: "bar" | "line" }>[] = [];
  const hasTwoSides = sideBySide && file.kind !== "added" && file.kind !== "deleted";
  const show = (lines: Line[]) => {
    const colours = colour(lines, file.path);
    for (const places of hasTwoSides ? pair(lines) : lines.map((line) => [line])) {
      parts.push({ kind: "line", lines: places, colours });
    }
  };

  // Of the lines between hunks, those that were asked for show, and those that have a comment.
  const between = ([from, to]: Span, shift: number) => {
    const known = new Map<number, string>();
    for (const { outdated, removed, line, code } of remarks) {
      if (!outdated) known.set(removed ? line : line - shift, spellHidden(code.replace(/\r$/, "")));
    }
    for (const [first, last] of whole ? opened : []) {
      for (let n = Math.max(first, from); n <= Math.min(last, to); n++) known.set(n, whole?.[n + shift - 1] ?? "");
    }
    let next = from;
    let run: Line[] = [];
    for (const [n, text] of [...known].filter(([n]) => n >= from && n <= to).sort(([a], [b]) => a - b)) {
      if (n > next) {
        show(run);
        run = [];
        parts.push({ kind: "bar", hidden: [next, n - 1] });
      }
      run.push({ type: "normal", oldNumber: n, newNumber: n + shift, text });
      next = n + 1;
    }
    show(run);
    if (next <= to) parts.push({ kind: "bar", hidden: [next, to] });
  };

  // Where a hunk is all of a file's change, the file's own button discards it.
  const separable = hunks.length > 1 || (file.kind !== "added" && !!(file.mode ?? file.old_path));
  let [oldNext, newNext] = [1, 1];
  hunks.forEach(({ heading, lines }, i) => {
    const [first, last] = [lines[0], lines.at(-1)];
    if (!first || !last) return;
    between([oldNext, first.oldNumber - 1], newNext - oldNext);
    const bar = parts.at(-1);
    const hunk = separable ? i + 1 : undefined;
    if (bar?.kind === "bar") Object.assign(bar, { hunk, within: heading });
    else if (hunk) parts.push({ kind: "bar", hunk });
    show(lines);
    oldNext = last.oldNumber + (last.type === "insert" ? 0 : 1);
    newNext = last.newNumber + (last.type === "delete" ? 0 : 1);
  });
  // Only the file's text tells where it ends, unless the last hunk's context was cut short.
  const mayGoOn = hunks
    .at(-1)
    ?.lines.slice(-gitContext)
    .every(({ type }) => type === "normal");
  if (mayGoOn) between([oldNext, whole ? whole.length - (newNext - oldNext) : Infinity], newNext - oldNext);

  // A key says what a row reads, not where it is, so that the view holds on to it when lines come in above.
  const reads = parts.map((part) =>
    part.kind === "bar"
      ? `${part.hidden?.[0]} ${part.hunk}`
      : part.lines.map((line) => `${line?.type} ${line?.text.slice(0, 200)}`).join("\n"),
  );
  const alike = new Map<string, number>();
  const ranks = reads.map((text) => alike.set(text, (alike.get(text) ?? 0) + 1).get(text));
  return parts.map((part, i) => {
    const key = `${part.kind} ${file.path}\n${ranks[i]}/${alike.get(reads[i]!)} ${reads[i]}`;
    return { ...part, key, height: heights[part.kind], file };
  });
}

/** Sets each run of removed lines beside the added ones that follow it. */
function pair(lines: Line[]): (Line | undefined)[][] {
  const pairs: (Line | undefined)[][] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.type === "delete") pairs.push([line, undefined]);
    else if (line.type === "insert" && unpaired < pairs.length) pairs[unpaired++]![1] = line;
    else unpaired = pairs.push([line.type === "normal" ? line : undefined, line]);
  }
  return pairs;
}

export function isOn({ removed, line: number, outdated }: Remark, line: Line | undefined): boolean {
  if (!line || outdated) return false;
  return removed
    ? line.type !== "insert" && line.oldNumber === number
    : line.type !== "delete" && line.newNumber === number;
}

/** Puts each comment below its line. One whose line is gone stays about where that was. */
function withComments(rows: FileRow[], { file, remarks }: Section): FileRow[] {
  if (remarks.length === 0) return rows;
  const below = new Map<number, FileRow[]>();
  for (const remark of remarks) {
    const exact = rows.findIndex((row) => row.kind === "line" && row.lines.some((line) => isOn(remark, line)));
    const isBefore = (line?: Line) => !!line && (remark.removed ? line.oldNumber : line.newNumber) <= remark.line;
    const at = exact >= 0 ? exact : rows.findLastIndex((row) => row.kind === "line" && row.lines.some(isBefore));
    below.set(at, [...(below.get(at) ?? []), { ...commentRow(remark, exact < 0), file }]);
  }
  return [...(below.get(-1) ?? []), ...rows.flatMap((row, i) => [row, ...(below.get(i) ?? [])])];
}

/** Makes a function that gives the rows of all sections, and works out anew only those that have changed. */
export function rowMaker(): (sections: Section[]) => FileRow[] {
  type Made = { section: Section; stamp: string; rows: FileRow[] };
  let made = new Map<string, Made>();
  return (sections) => {
    const before = made;
    made = new Map();
    const all: FileRow[] = [];
    for (const section of sections) {
      const { file, diff, opened, folded, sideBySide, remarks } = section;
      const places = remarks.map(({ name, line, outdated }) => [name, line, outdated]);
      const stamp = [file.stamp, file.kind, !file.viewed, folded, sideBySide, places].join();
      const old = before.get(file.path);
      const isSame = old?.stamp === stamp && old.section.diff === diff && old.section.opened === opened;
      const now = isSame ? old : { section, stamp, rows: rowsOf(section) };
      made.set(file.path, now);
      for (const row of now.rows) all.push(row);
    }
    return all;
  };
}
