// The terminals' colours. Catppuccin is by the Catppuccin project, Gruvbox by Pavel Pertsev and
// Solarized by Ethan Schoonover. Solarized's bright colours are its plain hues here: its own are
// greys, one of them the background.
import type { ColorSettings, Scheme, Settings } from "../api/wire";

export interface TerminalColors {
  foreground: string;
  background: string;
  cursor: string;
  selection: string;
  ansi: string[];
  /** Text that has less contrast than this with what is behind it is drawn lighter or darker. */
  minimumContrast: number;
}

/** Foreground, background and cursor; the eight plain colours; the eight bright ones. */
type Form = [string, string, string];

export const schemes: Record<Scheme, { title: string; dark: Form; light: Form }> = {
  berth: {
    title: "Berth",
    dark: [
      "dde2ea 14171c 7ab4f5",
      "2a303a f0837e 86c994 e3c172 7ab0f0 c49df0 6fc6cf c5ccd6",
      "7d8898 ffa19c a2e0ae f5d791 9cc7ff d9b9ff 92dde4 f4f6fa",
    ],
    light: [
      "20262f fdfdfc 1b5fb8",
      "20262f b92f2c 1e7238 826000 1c5fbb 7d40bd 0d6e7a aab1bb",
      "667080 d13f3a 238443 966f00 2a71d4 9253d4 12808e ffffff",
    ],
  },
  catppuccin: {
    title: "Catppuccin",
    dark: [
      "cdd6f4 1e1e2e f5e0dc",
      "45475a f38ba8 a6e3a1 f9e2af 89b4fa f5c2e7 94e2d5 a6adc8",
      "585b70 f37799 89d88b ebd391 74a8fc f2aede 6bd7ca bac2de",
    ],
    light: [
      "4c4f69 eff1f5 4c4f69",
      "5c5f77 d20f39 40a02b df8e1d 1e66f5 ea76cb 179299 acb0be",
      "6c6f85 de293e 49af3d eea02d 456eff fe85d8 2d9fa8 bcc0cc",
    ],
  },
  gruvbox: {
    title: "Gruvbox",
    dark: [
      "ebdbb2 282828 ebdbb2",
      "282828 cc241d 98971a d79921 458588 b16286 689d6a a89984",
      "928374 fb4934 b8bb26 fabd2f 83a598 d3869b 8ec07c ebdbb2",
    ],
    light: [
      "3c3836 fbf1c7 3c3836",
      "fbf1c7 cc241d 98971a d79921 458588 b16286 689d6a 7c6f64",
      "928374 9d0006 79740e b57614 076678 8f3f71 427b58 3c3836",
    ],
  },
  solarized: {
    title: "Solarized",
    dark: [
      "93a1a1 002b36 93a1a1",
      "073642 dc322f 859900 b58900 268bd2 d33682 2aa198 eee8d5",
      "657b83 cb4b16 859900 b58900 268bd2 6c71c4 2aa198 fdf6e3",
    ],
    light: [
      "586e75 fdf6e3 586e75",
      "073642 dc322f 859900 b58900 268bd2 d33682 2aa198 eee8d5",
      "657b83 cb4b16 859900 b58900 268bd2 6c71c4 2aa198 fdf6e3",
    ],
  },
  contrast: {
    title: "Contrast",
    dark: [
      "ffffff 000000 ffe14d",
      "000000 ff8f8f 62e884 ffe14d 8ab8ff f09cff 55e6f0 e4e4e4",
      "a8a8a8 ffb3b3 9cf5b2 fff099 b5d2ff f7c4ff a0f3f8 ffffff",
    ],
    light: [
      "000000 ffffff 0037b3",
      "000000 a30000 005c1c 614a00 0037b3 7d0099 00565e c8c8c8",
      "4d4d4d b30000 00661f 6b5200 0043d6 8e00ad 006069 ffffff",
    ],
  },
};

export const hues = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"] as const;
const ansiKeys: (keyof ColorSettings)[] = [...hues, ...hues.map((hue) => `bright_${hue}` as const)];

function channels(color: string): number[] {
  return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}

function mix(base: string, tint: string, share: number): string {
  const mixed = channels(base).map((value, i) => Math.round(value + (channels(tint)[i]! - value) * share));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function isLight(color: string): boolean {
  const [r = 0, g = 0, b = 0] = channels(color);
  return 0.299 * r + 0.587 * g + 0.114 * b > 128;
}

/** A scheme's colours in a theme, under the user's own. A background of theirs picks the form that suits it. */
export function colorsOf(scheme: Scheme, theme: "light" | "dark", own: Partial<ColorSettings> = {}): TerminalColors {
  const form = own.background ? (isLight(own.background) ? "light" : "dark") : theme;
  const [foreground = "", schemeBackground = "", cursor = "", ...plain] = schemes[scheme][form]
    .flatMap((line) => line.split(" "))
    .map((digits) => `#${digits}`);
  const background = own.background || schemeBackground;
  const ansi = plain.map((color, i) => own[ansiKeys[i]!] || color);
  return {
    foreground: own.foreground || foreground,
    background,
    cursor: own.cursor || cursor,
    selection: mix(background, ansi[4]!, 0.3),
    ansi,
    // Programs choose their colours for a dark background, on which dim text should stay dim.
    minimumContrast: scheme === "contrast" ? 7 : isLight(background) ? 4.5 : 3,
  };
}

export function terminalColors(settings: Settings | undefined, theme: "light" | "dark"): TerminalColors {
  return colorsOf(settings?.appearance.scheme ?? "berth", theme, settings?.colors);
}
