import { desktop } from "../api/desktop";
import { focusFilter, focusTerminal } from "../state/focus";
import { usePage } from "../state/store";
import { fontSize } from "../terminal/look";
import type { Command } from "./table";

function stepFont(by: number): void {
  const state = usePage.getState();
  const fontStep = state.fontStep + by;
  if (fontSize({ ...state, fontStep }) !== fontSize(state)) usePage.setState({ fontStep });
}

const font = (key: string) =>
  ({ menu: "View", group: "font", key: { mac: `Cmd+${key}`, other: `Ctrl+${key}` } }) as const;

export const windowCommands: Command[] = [
  {
    id: "sidebar.filter",
    title: "Filter terminals",
    menu: "View",
    group: "go",
    key: "Mod+L",
    run: focusFilter,
  },
  {
    id: "sidebar.toggle",
    title: "Show or hide sidebar",
    menu: "View",
    group: "go",
    key: "Mod+B",
    run: () => {
      usePage.setState(({ sidebar }) => ({ sidebar: !sidebar }));
      focusTerminal();
    },
  },
  { id: "font.larger", title: "Larger text", ...font("="), run: () => stepFont(1) },
  { id: "font.smaller", title: "Smaller text", ...font("-"), run: () => stepFont(-1) },
  { id: "font.reset", title: "Usual text size", ...font("0"), run: () => usePage.setState({ fontStep: 0 }) },
  // The window puts these two in its menu by itself.
  { id: "window.quit", title: "Quit", key: "Mod+Q", enabled: () => !!desktop, run: () => desktop?.quit() },
  {
    id: "window.quit_and_stop",
    title: "Quit and stop all",
    enabled: () => !!desktop,
    run: () => desktop?.quitAndStop(),
  },
];
