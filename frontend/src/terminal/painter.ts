import * as wire from "../api/wire";
import type { ScreenRow, TextRun } from "../api/wire";
import { colorsOf, css, legible, mix, resolve, type Palette } from "./colors";
import { cut } from "./rows";
import { drawShape, isShape } from "./shapes";

export type CursorShape = "block" | "underline" | "bar" | "outline";

/** Something drawn over some columns of a row. Where two change the colours, the later one wins. */
export interface Mark {
  kind: "match" | "selection" | "found" | "link" | CursorShape;
  from: number;
  to: number;
}

export interface Look {
  fontFamily: string;
  fontSize: number;
  /** The least contrast of text with its ground. */
  contrast: number;
  /** The ground of what Find matches, and of the match that it is at. */
  match: number;
  found: number;
}

/** In the display's own pixels. A cell's width may have a fraction, as the font's letters do. */
export interface Cell {
  width: number;
  height: number;
  baseline: number;
}

/** Runs of ASCII, cut between two signs so that the font makes no ligature of them; or one other character. */
const stretches = /(?:[ 0-9A-Za-z]|[!-~](?![!-/:-@[-`{-~]))+[!-~]?|[^]/g;

const emoji = /\p{Emoji}/u;

/** Draws rows on one canvas, and only those that changed. It knows nothing of xterm.js. */
export class Painter {
  readonly canvas = document.createElement("canvas");
  cell: Cell = { width: 8, height: 16, baseline: 12 };
  scale = 1;
  /** What the canvas shows. */
  rows: ScreenRow[] = [];
  private readonly pen = this.canvas.getContext("2d", { alpha: false })!;
  /** For each row on the canvas, all that decided its pixels. */
  private drawn: string[] = [];
  private drawnPalette = "";
  private font = "";

  constructor(private look: Look) {
    this.restyle(look);
  }

  /** Measures the font again, after which everything is drawn again. */
  restyle(look: Look): void {
    this.look = look;
    this.scale = devicePixelRatio;
    this.font = "";
    this.setFont(0);
    const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = this.pen.measureText("W".repeat(32));
    const height = Math.max(Math.ceil(fontBoundingBoxAscent + fontBoundingBoxDescent), 1);
    this.cell = { width: Math.max(width / 32, 1), height, baseline: Math.round(fontBoundingBoxAscent) };
    this.drawn = [];
  }

  paint(rows: ScreenRow[], marks: Mark[][], cols: number, palette: Palette): void {
    this.resize(this.edge(cols), rows.length * this.cell.height);
    const colors = JSON.stringify(palette);
    if (colors !== this.drawnPalette) this.drawn = [];
    this.drawnPalette = colors;
    const wanted = rows.map((row, y) => JSON.stringify([row.runs, marks[y]]));
    this.shift(wanted);
    rows.forEach((row, y) => {
      if (this.drawn[y] !== wanted[y]) this.drawRow(row.runs ?? [], marks[y] ?? [], y, cols, palette);
    });
    this.drawn = wanted;
    this.rows = rows;
  }

  private resize(width: number, height: number): void {
    const { canvas, scale } = this;
    const cssWidth = `${width / scale}px`;
    if (canvas.width === width && canvas.height === height && this.drawn.length > 0) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: cssWidth, height: `${height / scale}px` });
    this.font = "";
    this.drawn = [];
  }

  /** Moves the pixels up or down, if that leaves fewer rows to draw. */
  private shift(wanted: string[]): void {
    const { drawn, canvas } = this;
    const kept = (by: number) => wanted.reduce((sum, row, y) => sum + (drawn[y + by] === row ? 1 : 0), 0);
    let [best, most] = [0, kept(0) + 2];
    for (let by = 1; by < wanted.length - most; by++) {
      for (const way of [by, -by]) {
        const count = kept(way);
        if (count > most) [best, most] = [way, count];
      }
    }
    if (best === 0) return;
    this.pen.drawImage(canvas, 0, -best * this.cell.height);
    this.drawn = wanted.map((_, y) => drawn[y + best] ?? "");
  }

  private edge(column: number): number {
    return Math.round(column * this.cell.width);
  }

  private get thin(): number {
    return Math.max(Math.round((this.look.fontSize * this.scale) / 14), 1);
  }

  private setFont(style: number): void {
    const { fontFamily, fontSize } = this.look;
    const face = `${style & wire.StyleItalic ? "italic " : ""}${style & wire.StyleBold ? "bold " : ""}`;
    const font = `${face}${fontSize * this.scale}px ${fontFamily}`;
    if (font !== this.font) this.pen.font = this.font = font;
  }

  private fill(color: number, from: number, to: number, top: number, height: number): void {
    this.pen.fillStyle = css(color);
    this.pen.fillRect(this.edge(from), top, this.edge(to) - this.edge(from), height);
  }

  private drawRow(runs: TextRun[], marks: Mark[], y: number, cols: number, palette: Palette): void {
    const { pen, look, thin } = this;
    const { height } = this.cell;
    const top = y * height;
    this.fill(palette.background, 0, cols, top, height);
    const pieces = cut(
      runs,
      marks.flatMap(({ from, to }) => [from, to]),
    ).map(({ run, x }) => {
      let [text, ground] = colorsOf(run, palette);
      let contrast = run.style && run.style & wire.StyleDim ? (look.contrast + 1) / 2 : look.contrast;
      for (const { kind, from, to } of marks) {
        if (x >= to || x + run.cells <= from) continue;
        if (kind === "block") [text, ground] = [palette.background, palette.cursor];
        else if (kind === "selection") ground = palette.selection;
        else if (kind === "match" || kind === "found") ground = look[kind];
        else continue;
        contrast = 4.5;
      }
      if (ground !== palette.background) this.fill(ground, x, x + run.cells, top, height);
      return { run, x, text, ground, contrast };
    });

    // Tall letters must leave nothing in a row that is not being drawn.
    this.setFont(0);
    const { font } = this;
    pen.save();
    pen.beginPath();
    pen.rect(0, top, this.canvas.width, height);
    pen.clip();
    for (const { run, x, text, ground, contrast } of pieces) {
      if (run.style && run.style & wire.StyleInvisible) continue;
      const ink = legible(text, ground, contrast);
      this.drawText(run, x, top, ink, [text, ground]);
      this.drawLines(run, x, top, ink, palette);
    }
    for (const { kind, from, to } of marks) {
      const [left, width] = [this.edge(from), this.edge(to) - this.edge(from)];
      if (kind === "link") this.fill(palette.foreground, from, to, top + height - thin, thin);
      pen.fillStyle = pen.strokeStyle = css(palette.cursor);
      pen.lineWidth = thin;
      if (kind === "underline") pen.fillRect(left, top + height - 2 * thin, width, 2 * thin);
      else if (kind === "bar") pen.fillRect(left, top, 2 * thin, height);
      else if (kind === "outline") pen.strokeRect(left + thin / 2, top + thin / 2, width - thin, height - thin);
    }
    pen.restore();
    this.font = font;
  }

  // Shapes keep their own colours: they are pictures, and often meant to match a ground.
  private drawText(run: TextRun, x: number, top: number, ink: number, own: [number, number]): void {
    const { pen } = this;
    const { width, height, baseline } = this.cell;
    if (!run.text.trim()) return;
    this.setFont(run.style ?? 0);
    pen.fillStyle = css(ink);
    if (run.cluster) return pen.fillText(run.text, x * width, top + baseline, Math.max(run.cells, 2) * width);
    for (const { 0: text, index } of run.text.trimEnd().matchAll(stretches)) {
      const code = text.charCodeAt(0);
      const at = x + index;
      if (isShape(code)) {
        const box = { x: this.edge(at), y: top, width: this.edge(at + 1) - this.edge(at), height };
        drawShape(pen, code, box, code < 0x2580 ? [ink, own[1]] : own, this.thin);
        pen.fillStyle = css(ink);
      } else if (code < 0x7f) {
        pen.fillText(text, at * width, top + baseline, text.length * width + 0.5);
      } else {
        // A symbol from another font may be wider than its cell, and can have a blank neighbour's too.
        const roomy = (run.text[index + 1] ?? " ") === " ";
        // Without a selector of its own it is text, even where a font has it as an emoji.
        pen.fillText(emoji.test(text) ? `${text}\ufe0e` : text, at * width, top + baseline, (roomy ? 2 : 1.1) * width);
      }
    }
  }

  private drawLines(run: TextRun, x: number, top: number, ink: number, palette: Palette): void {
    const { style = 0, cells, underline = run.link ? 4 : 0 } = run;
    const { pen, thin } = this;
    const { height, baseline } = this.cell;
    if (style & wire.StyleStrike) this.fill(ink, x, x + cells, top + Math.round(baseline * 0.7), thin);
    if (style & wire.StyleOverline) this.fill(ink, x, x + cells, top, thin);
    if (!underline) return;
    const color = resolve(run.underline_color, run.link ? mix(ink, palette.background, 0.3) : ink, palette);
    const y = top + Math.min(baseline + thin, height - 3 * thin);
    if (underline <= 2) this.fill(color, x, x + cells, y, thin);
    if (underline === 2) this.fill(color, x, x + cells, y + 2 * thin, thin);
    if (underline <= 2) return;
    pen.fillStyle = css(color);
    for (let left = this.edge(x), end = this.edge(x + cells); left < end; left += thin) {
      const step = Math.floor(left / thin);
      if (underline === 3) pen.fillRect(left, y + [0, 0, 1, 2, 2, 1][step % 6]! * thin, thin, thin);
      else if (underline === 4 ? step % 2 === 0 : step % 6 < 4) pen.fillRect(left, y, thin, thin);
    }
  }
}
