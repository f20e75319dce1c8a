// What is selected in a terminal, and its text. It is kept as places, so it may reach far beyond the view.
import type { Place, ScreenRow, Span } from "../api/wire";
import { columnsOf, compare, holds, Line, lineEnd, placeOf, textOf } from "./rows";
import type { Ask } from "./scroller";

export interface Selection extends Span {
  /** For a rectangle: its columns. `from` and `to` then start its first and last rows. */
  columns?: [number, number];
}

export type Unit = "cell" | "word" | "line";

/** In UTF-16 units: more than a million full lines, and less than the longest string that a page can hold. */
const maxCopied = 256 << 20;
const words = /[^\s()[\]{}'",`│]+|\s+|[^]/gu;

/** The word or line at a place, or the empty span there. */
export function unitAt(place: Place, unit: Unit, rows: ScreenRow[]): Span {
  const { line } = place;
  if (unit === "line") return { from: { line, cell: 0 }, to: { line, cell: lineEnd } };
  const word = unit === "word" ? new Line(line, rows).matches(words).find((span) => holds(span, place)) : undefined;
  return word ?? { from: place, to: place };
}

export function union(a: Span, b: Span): Span {
  return { from: compare(a.from, b.from) < 0 ? a.from : b.from, to: compare(a.to, b.to) > 0 ? a.to : b.to };
}

export function selectedColumns(selection: Selection, row: Place, cols: number): [number, number] | undefined {
  if (!selection.columns) return columnsOf(selection, row, cols);
  return compare(selection.from, row) <= 0 && compare(row, selection.to) <= 0 ? selection.columns : undefined;
}

/** The text comes from `rows` if they hold all of it, which works while the host is away. */
export async function selectedText(selection: Selection, rows: ScreenRow[], cols: number, ask: Ask): Promise<string> {
  const { from, to, columns } = selection;
  const [first, last] = [rows[0], rows.at(-1)];
  if (first && last && compare(first, from) <= 0 && compare(to, placeOf(last, cols)) <= 0) {
    return textIn(selection, rows, cols);
  }
  const parts: string[] = [];
  let size = 0;
  for (let at: Place | undefined = from; at;) {
    if (columns) {
      const { rows = [] }: { rows?: ScreenRow[] } = await ask({ rows: { at, before: 0, after: 1000 } });
      const next: ScreenRow | undefined = rows[1000];
      at = next && compare(next, to) <= 0 ? placeOf(next) : undefined;
      parts.push(textIn(selection, rows.slice(0, 1000), cols) + (at ? "\n" : ""));
    } else {
      const answer = await ask({ text: { from: at, to } });
      parts.push(answer.text ?? "");
      at = answer.next;
    }
    size += parts.at(-1)!.length;
    if (size > maxCopied) throw new Error("Nothing was copied: the selection is over the limit of 256 MiB.");
  }
  return parts.join("");
}

function textIn(selection: Selection, rows: ScreenRow[], cols: number): string {
  const lines: string[] = [];
  for (const row of rows) {
    const columns = selectedColumns(selection, row, cols);
    if (!columns) continue;
    if (selection.columns || row.cell === 0 || lines.length === 0) lines.push("");
    lines[lines.length - 1] += textOf(row, ...columns);
  }
  return lines.map((line) => line.trimEnd()).join("\n");
}
