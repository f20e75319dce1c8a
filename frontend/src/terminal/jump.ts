import type { IBuffer, Terminal } from "@xterm/xterm";
import { selectTerminal } from "../state/actions";
import { viewOf } from "./mounts";
import { scrollTo } from "./scroll";

/** Long enough for a view that was just shown to take its size, which rewraps its rows. */
const settleMs = 1000;

/**
 * Shows a terminal at a row of its buffer, with that line selected. Output and rewrapping move rows,
 * so the nearest line that holds `text` wins over the row itself.
 */
export function jumpToLine(id: string, row: number, text = "", { focus = true } = {}): void {
  if (focus) selectTerminal(id);
  // A negative row is scrollback that a full-screen program hides.
  if (row < 0) return;
  // The view exists once React has drawn its pane.
  requestAnimationFrame(() => {
    const view = viewOf(id);
    view?.whenDrawn(() => {
      const jump = () => reveal(view.xterm, nearest(view.xterm.buffer.active, row, text));
      jump();
      const resized = view.xterm.onResize(() => requestAnimationFrame(() => viewOf(id) === view && jump()));
      setTimeout(() => resized.dispose(), settleMs);
    });
  });
}

function reveal(xterm: Terminal, row: number): void {
  scrollTo(xterm, row - Math.floor(xterm.rows / 2));
  xterm.selectLines(row, lastRow(xterm.buffer.active, row));
}

function lastRow(buffer: IBuffer, row: number): number {
  while (row + 1 < buffer.length && buffer.getLine(row + 1)?.isWrapped) row++;
  return row;
}

function nearest(buffer: IBuffer, row: number, text: string): number {
  const from = Math.min(row, buffer.length - 1);
  const wanted = text.trim();
  let partial: number | undefined;
  for (let step = 0; wanted && step < 2 * buffer.length; step++) {
    const y = from + (step % 2 ? -(step + 1) / 2 : step / 2);
    if (y < 0 || y >= buffer.length || (y > 0 && buffer.getLine(y)?.isWrapped)) continue;
    let line = "";
    for (let at = y, last = lastRow(buffer, y); at <= last; at++) line += buffer.getLine(at)?.translateToString(true);
    if (line.trim() === wanted) return y;
    if (line.includes(wanted)) partial ??= y;
  }
  return partial ?? from;
}
