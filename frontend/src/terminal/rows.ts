// Places in a terminal's text, and the rows that show it.
import type { Place, ScreenRow, Span, TextRun } from "../api/wire";

export const textStart: Place = { line: 0, cell: 0 };
export const textEnd: Place = { line: Number.MAX_SAFE_INTEGER, cell: 0 };
/** A cell beyond the end of any line. */
export const lineEnd = 2 ** 31 - 1;

export function compare(a: Place, b: Place): number {
  return a.line - b.line || a.cell - b.cell;
}

export function placeOf({ line, cell }: Place, column = 0): Place {
  return { line, cell: cell + column };
}

export function cellsOf(runs: TextRun[] = []): number {
  return runs.reduce((sum, run) => sum + run.cells, 0);
}

/** The columns of a row that a span covers, if any. */
export function columnsOf({ from, to }: Span, row: Place, cols: number): [number, number] | undefined {
  if (row.line < from.line || row.line > to.line) return undefined;
  const first = row.line > from.line ? 0 : Math.max(from.cell - row.cell, 0);
  const end = row.line < to.line ? cols : Math.min(to.cell - row.cell, cols);
  return first < end ? [first, end] : undefined;
}

/** A row's text between two columns. A wide character belongs to its first cell. */
export function textOf(row: ScreenRow, from = 0, to = Infinity): string {
  let text = "";
  let x = 0;
  for (const run of row.runs ?? []) {
    if (!run.cluster) text += run.text.slice(Math.max(from - x, 0), Math.max(to - x, 0));
    else if (x >= from && x < to) text += run.text;
    x += run.cells;
  }
  return text;
}

/** As much of one line as some rows hold. */
export class Line {
  readonly text: string = "";
  /** The cell of each UTF-16 unit, and then the one after the last. */
  private readonly cells: number[] = [];

  constructor(
    readonly line: number,
    rows: ScreenRow[],
  ) {
    let cell = 0;
    for (const row of rows.filter((row) => row.line === line)) {
      cell = row.cell;
      for (const run of row.runs ?? []) {
        this.text += run.text;
        for (let i = 0; i < run.text.length; i++) this.cells.push(run.cluster ? cell : cell + i);
        cell += run.cells;
      }
    }
    this.cells.push(cell);
  }

  span(start: number, end: number): Span {
    const { line, cells } = this;
    return { from: { line, cell: cells[start]! }, to: { line, cell: cells[end]! } };
  }

  /** Where an expression with the `g` flag matches. */
  matches(pattern: RegExp): Span[] {
    return [...this.text.matchAll(pattern)].map(({ index, 0: text }) => this.span(index, index + text.length));
  }
}

export function holds({ from, to }: Span, place: Place): boolean {
  return compare(from, place) <= 0 && compare(place, to) < 0;
}

/** Cuts a row's runs at some columns, with blanks added to reach the last. `x` is where a piece starts. */
export function cut(runs: TextRun[], columns: number[]): { run: TextRun; x: number }[] {
  const edges = columns.toSorted((a, b) => a - b);
  const spare = (edges.at(-1) ?? 0) - cellsOf(runs);
  const pieces: { run: TextRun; x: number }[] = [];
  let x = 0;
  for (let run of spare > 0 ? [...runs, { text: " ".repeat(spare), cells: spare }] : runs) {
    for (const edge of run.cluster ? [] : edges) {
      const cells = edge - x;
      if (cells <= 0 || cells >= run.cells) continue;
      pieces.push({ run: { ...run, text: run.text.slice(0, cells), cells }, x });
      run = { ...run, text: run.text.slice(cells), cells: run.cells - cells };
      x = edge;
    }
    pieces.push({ run, x });
    x += run.cells;
  }
  return pieces;
}
