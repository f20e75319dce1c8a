// Box drawing, blocks and Powerline's arrows. A font's glyphs for these stop short of the cell's
// edge, or blur there, so they are drawn on whole pixels instead.
import { css, mix } from "./colors";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** U+2500 to U+257F: the arms to the left, right, top and bottom. 1 is light, 2 heavy, 3 double. */
const arms = `
  1100 2200 0011 0022 0000 0000 0000 0000 0000 0000 0000 0000 0101 0201 0102 0202
  1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112
  0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201
  1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211
  1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 0000 0000 0000 0000
  3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133
  0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010
  0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021`
  .trim()
  .split(/\s+/)
  .map((digits) => [...digits].map(Number) as [number, number, number, number]);

/** U+2596 to U+259F. The bits are top left, top right, bottom left and bottom right. */
const quadrants = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];

/** Claude Code marks its messages and modes with these. Most fonts lack them, or have them only as emoji. */
const [bullet, hook, play, pause] = [0x23fa, 0x23bf, 0x23f5, 0x23f8];

const signs = [0xe0b0, 0xe0b2, 0xe0b4, 0xe0b6, bullet, hook, play, pause];

export function isShape(code: number): boolean {
  if (code >= 0x2500 && code < 0x2580) return arms[code - 0x2500]!.some(Boolean);
  return (code >= 0x2580 && code < 0x25a0) || signs.includes(code);
}

/** `thin` is the width of a light line. */
export function drawShape(
  pen: CanvasRenderingContext2D,
  code: number,
  box: Box,
  [text, ground]: [number, number],
  thin: number,
): void {
  const shade = code >= 0x2591 && code <= 0x2593 ? (code - 0x2590) / 4 : 1;
  pen.fillStyle = pen.strokeStyle = css(mix(ground, text, shade));
  const { x, y, width, height } = box;
  if (code === bullet) fillEllipse(pen, x + width / 2, y + height / 2, width * 0.45, width * 0.45, 0, 2);
  else if (code === hook) drawArms(pen, 0x2514, box, [text, ground], thin);
  else if (code === play) drawArrow(pen, true, middleOf(box));
  else if (code === pause) drawPause(pen, middleOf(box));
  else if (code === 0xe0b4) fillEllipse(pen, x, y + height / 2, width, height / 2, -0.5, 0.5);
  else if (code === 0xe0b6) fillEllipse(pen, x + width, y + height / 2, width, height / 2, 0.5, 1.5);
  else if (code >= 0xe0b0) drawArrow(pen, code === 0xe0b0, box);
  else if (code >= 0x2580) drawBlock(pen, code, box);
  else if (code >= 0x256d && code <= 0x2570) drawArc(pen, code, box, thin);
  else drawArms(pen, code, box, [text, ground], thin);
}

/** The room of a small letter. */
function middleOf({ x, y, width, height }: Box): Box {
  const margin = Math.round(width / 8);
  return { x: x + margin, y: y + Math.round((height - width) / 2), width: width - 2 * margin, height: width };
}

function drawPause(pen: CanvasRenderingContext2D, { x, y, width, height }: Box): void {
  const bar = Math.max(Math.round(width / 3), 1);
  for (const left of [x, x + width - bar]) pen.fillRect(left, y, bar, height);
}

/** `from` and `to` are in half turns. */
function fillEllipse(
  pen: CanvasRenderingContext2D,
  x: number,
  y: number,
  rx: number,
  ry: number,
  from: number,
  to: number,
): void {
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, 0, from * Math.PI, to * Math.PI);
  pen.fill();
}

function drawArrow(pen: CanvasRenderingContext2D, right: boolean, { x, y, width, height }: Box): void {
  const [base, tip] = right ? [x, x + width] : [x + width, x];
  pen.beginPath();
  pen.moveTo(base, y);
  pen.lineTo(tip, y + height / 2);
  pen.lineTo(base, y + height);
  pen.fill();
}

function drawBlock(pen: CanvasRenderingContext2D, code: number, { x, y, width, height }: Box): void {
  const eighths = (left: number, top: number, right: number, bottom: number) => {
    const [x0, x1] = [Math.round((left * width) / 8), Math.round((right * width) / 8)];
    const [y0, y1] = [Math.round((top * height) / 8), Math.round((bottom * height) / 8)];
    pen.fillRect(x + x0, y + y0, Math.max(x1 - x0, 1), Math.max(y1 - y0, 1));
  };
  if (code === 0x2580) eighths(0, 0, 8, 4);
  else if (code <= 0x2588) eighths(0, 0x2588 - code, 8, 8);
  else if (code <= 0x258f) eighths(0, 0, 0x2590 - code, 8);
  else if (code === 0x2590) eighths(4, 0, 8, 8);
  else if (code <= 0x2593) eighths(0, 0, 8, 8);
  else if (code === 0x2594) eighths(0, 0, 8, 1);
  else if (code === 0x2595) eighths(7, 0, 8, 8);
  else {
    for (let bit = 0; bit < 4; bit++) {
      const [left, top] = [(bit & 1) * 4, (bit >> 1) * 4];
      if (quadrants[code - 0x2596]! & (1 << bit)) eighths(left, top, left + 4, top + 4);
    }
  }
}

/** Where a line of some width starts, to run through the middle of a cell. */
function centred(size: number, line: number, thin: number): number {
  return Math.floor((size - thin) / 2) - Math.floor((line - thin) / 2);
}

function drawArc(pen: CanvasRenderingContext2D, code: number, { x, y, width, height }: Box, thin: number): void {
  const [left, , up] = arms[code - 0x2500]!;
  const [midX, midY] = [x + centred(width, thin, thin) + thin / 2, y + centred(height, thin, thin) + thin / 2];
  const endX = left ? x : x + width;
  pen.lineWidth = thin;
  pen.beginPath();
  pen.moveTo(midX, up ? y : y + height);
  pen.arcTo(midX, midY, endX, midY, Math.abs(endX - midX));
  pen.lineTo(endX, midY);
  pen.stroke();
}

// A double line is a wide one with its middle taken out again.
function drawArms(
  pen: CanvasRenderingContext2D,
  code: number,
  { x, y, width, height }: Box,
  [text, ground]: [number, number],
  thin: number,
): void {
  const weights = arms[code - 0x2500]!;
  const draw = (lines: number[], joints: number[]) =>
    lines.forEach((line, arm) => {
      if (!line) return;
      const level = arm < 2;
      const [length, breadth] = level ? [width, height] : [height, width];
      const joint = Math.max(...(level ? joints.slice(2) : joints.slice(0, 2)), 1) * thin;
      const meets = centred(length, joint, thin);
      const [start, end] = arm % 2 === 0 ? [0, meets + joint] : [meets, length];
      const side = centred(breadth, line * thin, thin);
      if (level) pen.fillRect(x + start, y + side, end - start, line * thin);
      else pen.fillRect(x + side, y + start, line * thin, end - start);
    });
  draw(weights, weights);
  if (!weights.includes(3)) return;
  const gaps = weights.map((weight) => (weight === 3 ? 1 : 0));
  pen.fillStyle = css(ground);
  draw(gaps, gaps);
  pen.fillStyle = css(text);
  const singles = weights.map((weight) => (weight === 1 ? 1 : 0));
  draw(singles, singles);
}
