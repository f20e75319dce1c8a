// Turns a run's colours into those that are drawn. A colour here is 0xRRGGBB.
import { ColorRGB, StyleBold, StyleDim, StyleInverse, type TextRun } from "../api/wire";
import type { TerminalColors } from "../state/schemes";

export interface Palette {
  foreground: number;
  background: number;
  cursor: number;
  selection: number;
  /** All 256. */
  ansi: number[];
}

/** The theme's sixteen colours, and after them xterm's cube and greys. */
export function paletteFrom(colors: TerminalColors): Palette {
  const level = (step: number) => (step % 6 === 0 ? 0 : 55 + 40 * (step % 6));
  const cube = Array.from(
    { length: 216 },
    (_, i) => (level((i / 36) | 0) << 16) | (level((i / 6) | 0) << 8) | level(i),
  );
  const greys = Array.from({ length: 24 }, (_, i) => (8 + 10 * i) * 0x010101);
  return {
    foreground: fromCSS(colors.foreground),
    background: fromCSS(colors.background),
    cursor: fromCSS(colors.cursor),
    selection: fromCSS(colors.selection),
    ansi: [...colors.ansi.map(fromCSS), ...cube, ...greys],
  };
}

export function fromCSS(color: string): number {
  return parseInt(color.slice(1, 7), 16);
}

export function css(color: number): string {
  return `#${color.toString(16).padStart(6, "0")}`;
}

export function mix(from: number, to: number, share: number): number {
  const channel = (shift: number) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}

const linear = Array.from({ length: 256 }, (_, i) => (i <= 10 ? i / 3294.6 : ((i / 255 + 0.055) / 1.055) ** 2.4));

function luminance(color: number): number {
  return 0.2126 * linear[color >> 16]! + 0.7152 * linear[(color >> 8) & 255]! + 0.0722 * linear[color & 255]!;
}

/** WCAG's ratio, from 1 to 21. */
export function contrast(a: number, b: number): number {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** Moves a text colour towards black or white, no further than it takes to reach a contrast. */
export function legible(text: number, ground: number, ratio: number): number {
  if (contrast(text, ground) >= ratio) return text;
  const own = luminance(text) > luminance(ground) ? 0xffffff : 0;
  const pole = contrast(own, ground) >= ratio ? own : 0xffffff - own;
  for (let share = 0.1; share < 1; share += 0.1) {
    const moved = mix(text, pole, share);
    if (contrast(moved, ground) >= ratio) return moved;
  }
  return pole;
}

export function resolve(color: number | undefined, fallback: number, palette: Palette): number {
  if (!color) return fallback;
  return (color & 3) === ColorRGB ? color >> 2 : (palette.ansi[color >> 2] ?? fallback);
}

/** A run's text and ground, with bold, dim and reverse video applied. */
export function colorsOf({ fg = 0, bg, style = 0 }: TextRun, palette: Palette): [number, number] {
  const brightens = style & StyleBold && fg !== 0 && (fg & 3) !== ColorRGB && fg >> 2 < 8;
  let text = resolve(brightens ? fg + (8 << 2) : fg, palette.foreground, palette);
  let ground = resolve(bg, palette.background, palette);
  if (style & StyleInverse) [text, ground] = [ground, text];
  return [style & StyleDim ? mix(text, ground, 0.45) : text, ground];
}
