import { host } from "../api/link";
import { machineOf } from "../api/machines";
import type { Terminal } from "../api/wire";
import { changeTab, reorder, setCollapsed, setFolded } from "../layout/edit";
import { inOrder, movingParts, stackOf } from "../layout/groups";
import { firstTerminal, tabColors, tabOf, terminalsOf, type TabColor } from "../layout/layout";
import { closeScreen, handOver, listing, selectTerminal, startRenaming } from "../state/focus";
import { arrange } from "../state/arrange";
import { confirm } from "../state/dialogs";
import { listedIn } from "../state/listed";
import { nameOf, type Named } from "../state/names";
import { until, usePage } from "../state/store";
import { dismissToast, toast, toastError } from "../state/toasts";
import { onTerminal, type Command } from "./table";

const undoMs = 10_000;

type Size = Pick<Terminal, "cols" | "rows">;

/** Starts a shell in the first of the folders that still exists, or else at home on their machine. */
async function startShell(folders: (string | undefined)[], size?: Size) {
  for (const cwd of new Set(folders.filter(Boolean))) {
    const found = await host.call("project.show", { folder: cwd! }).catch(() => undefined);
    if (found) return host.call("terminal.new", { cwd, ...size });
  }
  return host.callOn(machineOf(folders[0]), "terminal.new", { ...size });
}

/** Starts a shell, and has `show` give it a place. What is typed meanwhile goes to it. */
export function openShell(folders: (string | undefined)[], show = selectTerminal, size?: Size): Promise<void> {
  return handOver(async () => {
    const { id } = await startShell(folders, size);
    await listing(id);
    show(id);
  });
}

function newTab(beside: Named | undefined): Promise<void> | undefined {
  if (beside?.away) {
    const action = { label: "Open one here", run: () => void openShell([]).catch(toastError) };
    return void toast(`${machineOf(beside.id)} is unreachable.`, { action, tone: "error" });
  }
  const tab = tabOf(usePage.getState().layout, beside?.id ?? null);
  // Starting at the size that it will have spares the shell a redraw of its first prompt.
  const size = beside && tab && "terminal" in tab.root ? { cols: beside.cols, rows: beside.rows } : undefined;
  return openShell([beside?.cwd, beside?.project], selectTerminal, size);
}

/** What closing a terminal would cost, or "". */
function atStake({ status, state, agent, queued }: Terminal): string {
  const stakes: string[] = [];
  if (status === "running" && (state === "working" || state === "waiting")) {
    const doing = state === "working" ? "is still working" : "is waiting for you";
    stakes.push(`${agent || "Its program"} ${doing}. Closing the terminal ends it.`);
  }
  if (queued)
    stakes.push(queued === 1 ? "Its queued prompt is not kept." : `Its ${queued} queued prompts are not kept.`);
  return stakes.join(" ");
}

async function close(terminal: Terminal): Promise<void> {
  const name = nameOf(terminal);
  const description = atStake(terminal);
  if (description) {
    if (!(await confirm({ title: `Close “${name}”?`, description, action: "Close terminal", danger: true }))) return;
  }
  await handOver(async () => {
    await host.call("terminal.close", { terminal: terminal.id, undoable: true });
    await until(({ layout }) => !tabOf(layout, terminal.id));
  });
  const action = { label: "Undo", run: () => void reopen(terminal).catch(toastError) };
  toast(`Closed “${name}”`, { action, ms: undoMs, key: `closed ${terminal.id}` });
}

function reopen({ id }: Terminal): Promise<void> {
  return handOver(async () => {
    await host.call("terminal.reopen", { terminal: id });
    dismissToast(`closed ${id}`);
    await listing(id);
    selectTerminal(id);
  });
}

function lastClosed(): Terminal | undefined {
  const closing = [...usePage.getState().terminals.values()].filter((terminal) => terminal.closing_at);
  return closing.sort((a, b) => Date.parse(a.closing_at!) - Date.parse(b.closing_at!)).at(-1);
}

/** The terminals that the sidebar has a row for. */
function listed(): string[] {
  const state = usePage.getState();
  return state.groups.flatMap((group) => listedIn(group, state));
}

/** Passes over collapsed projects, but goes through a folded worktree, whose selected terminal gets a row. */
function step(from: Terminal, by: number): void {
  const { groups } = usePage.getState();
  const ids = groups.flatMap((group) => inOrder([group]).filter((id) => !group.collapsed || id === from.id));
  const next = ids.at((ids.indexOf(from.id) + by) % ids.length);
  if (next) selectTerminal(next);
}

/** Moves a tab within its worktree or its project, and from either end of that, moves the whole. */
function move({ id }: Terminal, by: 1 | -1): void {
  const { groups } = usePage.getState();
  const at = groups.findIndex((group) => inOrder([group]).includes(id));
  const [group, other, stack] = [groups[at], groups[at + by], stackOf(groups, id)];
  if (!group || !stack) return;
  const place = stack.tabs.findIndex(({ root }) => terminalsOf(root).includes(id));
  // The first tab stands for its worktree, and stays first.
  const sibling = place > 0 && place + by > 0 ? stack.tabs[place + by] : undefined;
  const neighbour = sibling ?? group.stacks[group.stacks.indexOf(stack) + by]?.tabs[0];
  if (neighbour)
    arrange((layout) => reorder(layout, ...movingParts(groups, id, firstTerminal(neighbour.root)), by > 0));
  else if (other?.project && group.project) {
    arrange((layout) => reorder(layout, inOrder([group]), inOrder([other]), by > 0));
  }
}

export function foldWorktree(root: string, folded: boolean): void {
  arrange((layout) => setFolded(layout, root, folded));
}

const stackAt = ({ id }: Terminal) => stackOf(usePage.getState().groups, id);

export function setColor(id: string, color: TabColor | undefined): void {
  arrange((layout) => changeTab(layout, id, { color }));
}

const isPinned = ({ id }: Terminal) => tabOf(usePage.getState().layout, id)?.pinned === true;
const pin = (pinned: boolean) =>
  onTerminal(
    ({ id }) => arrange((layout) => changeTab(layout, id, { pinned })),
    (terminal) => isPinned(terminal) !== pinned,
  );

export const tabCommands: Command[] = [
  { id: "tab.new", title: "New terminal", menu: "File", group: "new", key: "Mod+T", run: newTab },
  {
    id: "tab.rename",
    title: "Rename",
    menu: "Terminal",
    group: "tab",
    key: "Mod+R",
    onTab: true,
    ...onTerminal(({ id }) => startRenaming(id)),
  },
  { id: "tab.pin", title: "Pin", onTab: true, ...pin(true) },
  { id: "tab.unpin", title: "Unpin", onTab: true, ...pin(false) },
  {
    id: "tab.close",
    title: "Close terminal",
    menu: "File",
    group: "close",
    key: "Mod+W",
    onScreen: true,
    enabled: (terminal) => terminal !== undefined || usePage.getState().screen !== null,
    run: (terminal) => (terminal ? close(terminal) : closeScreen()),
  },
  {
    id: "tab.reopen",
    title: "Undo close",
    menu: "File",
    group: "close",
    key: "Mod+Z",
    enabled: () => lastClosed() !== undefined,
    run: () => reopen(lastClosed()!),
  },
  {
    id: "tab.next",
    title: "Next terminal",
    menu: "View",
    group: "tabs",
    key: { mac: "Cmd+Shift+]", other: "Ctrl+PageDown" },
    ...onTerminal((terminal) => step(terminal, 1)),
  },
  {
    id: "tab.previous",
    title: "Previous terminal",
    menu: "View",
    group: "tabs",
    key: { mac: "Cmd+Shift+[", other: "Ctrl+PageUp" },
    ...onTerminal((terminal) => step(terminal, -1)),
  },
  { id: "tab.move_up", title: "Move tab up", key: "Mod+PageUp", ...onTerminal((terminal) => move(terminal, -1)) },
  { id: "tab.move_down", title: "Move tab down", key: "Mod+PageDown", ...onTerminal((terminal) => move(terminal, 1)) },
  {
    id: "project.collapse",
    title: "Collapse or expand project",
    ...onTerminal(({ project }) =>
      arrange((layout) => setCollapsed(layout, project, !layout.collapsed.includes(project))),
    ),
  },
  {
    id: "worktree.fold",
    title: "Fold or unfold worktree",
    ...onTerminal(
      (terminal) => foldWorktree(stackAt(terminal)!.worktree, !stackAt(terminal)!.folded),
      (terminal) => (stackAt(terminal)?.tabs.length ?? 0) > 1,
    ),
  },
  ...[...tabColors, undefined].map((color) => ({
    id: `tab.color_${color ?? "none"}`,
    title: `Tab colour: ${color ?? "none"}`,
    ...onTerminal(({ id }) => setColor(id, color)),
  })),
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => ({
    id: `tab.select_${n}`,
    title: n === 9 ? "Go to last terminal" : `Go to terminal ${n}`,
    key: { mac: `Cmd+${n}`, other: `Ctrl+${n}` },
    lendsKey: true,
    enabled: () => listed().length >= (n === 9 ? 1 : n),
    run: () => selectTerminal(listed().at(n === 9 ? -1 : n - 1)!),
  })),
];
