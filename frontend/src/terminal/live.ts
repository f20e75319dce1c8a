// Reads xterm.js's screen as the rows that the host would give for it.
import type { IBufferCell, IBufferLine, Terminal } from "@xterm/xterm";
import * as wire from "../api/wire";
import type { Place, ScreenRow, TextRun } from "../api/wire";
import { linkOf } from "./internals";
import { cellsOf } from "./rows";

/** xterm.js keeps the same three kinds of colour, in the top byte. */
function color(mode: number, value: number): number {
  return mode === 0 ? 0 : (value << 2) | (mode >> 24);
}

function startRun(xterm: Terminal, cell: IBufferCell): TextRun {
  const run: TextRun = { text: "", cells: 0 };
  if (cell.isAttributeDefault()) return run;
  run.fg = color(cell.getFgColorMode(), cell.getFgColor());
  run.bg = color(cell.getBgColorMode(), cell.getBgColor());
  run.style =
    (cell.isBold() && wire.StyleBold) |
    (cell.isDim() && wire.StyleDim) |
    (cell.isItalic() && wire.StyleItalic) |
    (cell.isInverse() && wire.StyleInverse) |
    (cell.isInvisible() && wire.StyleInvisible) |
    (cell.isStrikethrough() && wire.StyleStrike) |
    (cell.isOverline() && wire.StyleOverline);
  run.link = linkOf(xterm, cell);
  if (cell.isUnderline() && !run.link) {
    run.underline = cell.getUnderlineStyle();
    run.underline_color = color(cell.getUnderlineColorMode(), cell.getUnderlineColor());
  }
  return run;
}

function runsOf(xterm: Terminal, line: IBufferLine, cell: IBufferCell, first: IBufferCell): TextRun[] {
  const runs: TextRun[] = [];
  let run: TextRun | undefined;
  let end = Math.min(line.length, xterm.cols);
  while (end > 0 && line.getCell(end - 1, cell)?.getCode() === 0 && cell.isAttributeDefault()) end--;
  for (let x = 0; x < end;) {
    line.getCell(x, cell);
    const text = cell.getChars() || " ";
    const cells = Math.max(cell.getWidth(), 1);
    const cluster = cells > 1 || text.length > 1;
    if (!run || run.cluster || cluster || !cell.attributesEquals(first) || run.link !== linkOf(xterm, cell)) {
      runs.push((run = startRun(xterm, cell)));
      if (cluster) run.cluster = true;
      line.getCell(x, first);
    }
    run.text += text;
    run.cells += cells;
    x += cells;
  }
  return runs;
}

/** The screen's rows, numbered on from `top`. */
export function liveRows(xterm: Terminal, top: Place): ScreenRow[] {
  const buffer = xterm.buffer.active;
  const [cell, first] = [buffer.getNullCell(), buffer.getNullCell()];
  const rows: ScreenRow[] = [];
  for (let y = 0; y < xterm.rows; y++) {
    const line = buffer.getLine(buffer.baseY + y)!;
    const runs = runsOf(xterm, line, cell, first);
    const above = rows[y - 1];
    if (!above) {
      rows.push({ ...top, runs });
    } else if (line.isWrapped) {
      // A wide character that did not fit left the last cell empty.
      const early = runs[0]?.cells === 2 && runs[0].cluster && cellsOf(above.runs) < xterm.cols;
      rows.push({ line: above.line, cell: above.cell + xterm.cols - (early ? 1 : 0), runs });
    } else {
      rows.push({ line: above.line + 1, cell: 0, runs });
    }
  }
  return rows;
}
