// How a view looks, from the tokens and the settings.
import type { ITerminalOptions, ITheme } from "@xterm/xterm";
import { hues, terminalColors, type TerminalColors } from "../state/schemes";
import { usePage, type PageState } from "../state/store";

const ansiNames = [...hues, ...hues.map((hue) => `bright${hue[0]!.toUpperCase()}${hue.slice(1)}`)];

export function token(name: string): string {
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  // The minifier shortens colours, and `fromCSS` reads only the long form.
  return value.replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");
}

function theme({ foreground, background, cursor, selection, ansi }: TerminalColors): ITheme {
  return {
    ...Object.fromEntries(ansiNames.map((name, i) => [name, ansi[i]])),
    foreground,
    background,
    cursor,
    selectionBackground: selection,
  };
}

/** Changes whenever `viewOptions` would. */
export function lookKey({ theme, fontStep, topics }: PageState): string {
  return JSON.stringify([
    theme,
    fontStep,
    topics.settings?.appearance,
    topics.settings?.colors,
    topics.settings?.terminal,
  ]);
}

export function fontSize({ topics, fontStep }: PageState): number {
  return Math.min(Math.max((topics.settings?.appearance.font_size ?? 13) + fontStep, 6), 72);
}

export function viewOptions(): ITerminalOptions {
  const state = usePage.getState();
  const { appearance, terminal } = state.topics.settings ?? {};
  const colors = terminalColors(state.topics.settings, state.theme);
  return {
    theme: theme(colors),
    fontFamily: [...fontNames(appearance?.font_family ?? ""), token("font-mono")].join(", "),
    fontSize: fontSize(state),
    minimumContrastRatio: colors.minimumContrast,
    screenReaderMode: appearance?.screen_reader ?? false,
    macOptionIsMeta: terminal?.option_as_meta ?? false,
  };
}

// The family becomes part of a CSS `font`, so each name is quoted to keep it a name.
function fontNames(setting: string): string[] {
  const names = setting.split(",").map((name) => name.replace(/["'\\\x00-\x1f]/g, "").trim());
  return names.filter(Boolean).map((name) => (/^(ui-)?monospace$/.test(name) ? name : `"${name}"`));
}

/** A view measures its font once, so the bundled one must be there before the first. */
export async function loadFont(): Promise<void> {
  const faces = ["13px", "italic 13px"].map((face) => document.fonts.load(`${face} ${token("font-mono")}`, "a─"));
  await Promise.allSettled(faces);
}
