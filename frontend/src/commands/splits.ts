import type { Terminal } from "../api/wire";
import { detach, grow, moveBeside, type Side } from "../layout/edit";
import { tabOf, terminalsOf } from "../layout/layout";
import { selectTerminal } from "../state/focus";
import { arrange } from "../state/arrange";
import { usePage } from "../state/store";
import { onTerminal, type Command } from "./table";
import { openShell } from "./tabs";

/** The terminals in the same tab, this one among them. */
function splitOf({ id }: Terminal): string[] {
  const tab = tabOf(usePage.getState().layout, id);
  return tab ? terminalsOf(tab.root) : [];
}

const isSplit = (terminal: Terminal) => splitOf(terminal).length > 1;

/** Moves a terminal into a split with another. Its view goes with it, and is not remounted. */
export function placeBeside(id: string, target: string, side: Side): void {
  arrange((layout) => moveBeside(layout, id, target, side));
  usePage.setState({ zoomed: false });
  selectTerminal(id);
}

function split(target: Terminal, side: Side): Promise<void> {
  return openShell([target.cwd, target.project], (id) => placeBeside(id, target.id, side));
}

function step(from: Terminal, by: number): void {
  const ids = splitOf(from);
  selectTerminal(ids.at((ids.indexOf(from.id) + by) % ids.length)!);
}

const inMenu = { menu: "Terminal", group: "split" } as const;

export const splitCommands: Command[] = [
  {
    id: "split.right",
    title: "Split right",
    ...inMenu,
    key: "Mod+D",
    onTab: true,
    ...onTerminal((terminal) => split(terminal, "right")),
  },
  {
    id: "split.down",
    title: "Split down",
    ...inMenu,
    key: { mac: "Cmd+Shift+D", other: "Ctrl+Shift+E" },
    onTab: true,
    ...onTerminal((terminal) => split(terminal, "bottom")),
  },
  {
    id: "split.zoom",
    title: "Zoom split",
    ...inMenu,
    key: { mac: "Cmd+Shift+Enter", other: "Ctrl+Shift+Enter" },
    ...onTerminal(({ id }) => {
      selectTerminal(id);
      usePage.setState(({ zoomed }) => ({ zoomed: !zoomed }));
    }, isSplit),
  },
  { id: "split.next", title: "Next split", ...inMenu, key: "Mod+]", ...onTerminal((at) => step(at, 1), isSplit) },
  {
    id: "split.previous",
    title: "Previous split",
    ...inMenu,
    key: "Mod+[",
    ...onTerminal((at) => step(at, -1), isSplit),
  },
  {
    id: "split.grow",
    title: "Grow split",
    ...inMenu,
    key: { mac: "Cmd+Shift+.", other: "Ctrl+Shift+." },
    ...onTerminal(({ id }) => arrange((layout) => grow(layout, id, 1.25)), isSplit),
  },
  {
    id: "split.shrink",
    title: "Shrink split",
    ...inMenu,
    key: { mac: "Cmd+Shift+,", other: "Ctrl+Shift+," },
    ...onTerminal(({ id }) => arrange((layout) => grow(layout, id, 0.8)), isSplit),
  },
  {
    id: "split.detach",
    title: "Move to its own tab",
    ...inMenu,
    onTab: true,
    ...onTerminal(({ id }) => {
      arrange((layout) => detach(layout, id));
      selectTerminal(id);
    }, isSplit),
  },
];
