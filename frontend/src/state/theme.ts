import { host } from "../api/link";
import { desktop } from "../api/desktop";
import { onReached, reachable } from "./machines";
import { terminalColors, type TerminalColors } from "./schemes";
import { usePage, watch } from "./store";

/** Keeps the page, the native window and the host's replies to colour queries in one theme. */
export function followTheme(): void {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const chosen = usePage.getState().topics.settings?.appearance.theme ?? "system";
    const theme = chosen !== "system" ? chosen : systemDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme;
    usePage.setState({ theme });
  };
  systemDark.addEventListener("change", apply);
  watch((state) => state.topics.settings?.appearance.theme, apply);

  watch(
    ({ link, theme, topics }) =>
      JSON.stringify([link.state, theme, topics.settings?.appearance.scheme, topics.settings?.colors]),
    () => {
      const { link, theme, topics } = usePage.getState();
      const colors = terminalColors(topics.settings, theme);
      setTokens(colors);
      if (link.state !== "live") return;
      desktop?.setTheme(theme);
      for (const machine of reachable()) tellHost(machine, colors);
    },
  );
  onReached((machine) => {
    const { theme, topics } = usePage.getState();
    if (machine) tellHost(machine, terminalColors(topics.settings, theme));
  });
}

function setTokens({ foreground, background }: TerminalColors): void {
  const { style } = document.documentElement;
  style.setProperty("--term-text", foreground);
  style.setProperty("--term-bg", background);
}

/** The host answers the programs that ask for the colours. */
function tellHost(machine: string, { foreground, background, cursor, ansi }: TerminalColors): void {
  const number = (color: string) => parseInt(color.slice(1), 16);
  const colors = {
    foreground: number(foreground),
    background: number(background),
    cursor: number(cursor),
    ansi: ansi.map(number),
  };
  host.callOn(machine, "colors.set", colors).catch(() => {
    // The host went away, and the next one is told when the link is live again.
  });
}
