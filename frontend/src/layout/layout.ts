// The layout is the page's own document: how the rows are arranged into tabs and splits. The host
// stores it unread, so it may hold anything, and it never decides whether a terminal exists.

export const tabColors = ["red", "orange", "yellow", "green", "blue", "purple"] as const;
export type TabColor = (typeof tabColors)[number];

/** `size` is a pane's weight among its siblings. */
export type Pane = Leaf | Split;
export interface Leaf {
  terminal: string;
  size: number;
}
export interface Split {
  direction: "row" | "column";
  panes: Pane[];
  size: number;
}

/** A tab has no id of its own: any of its terminals names it. */
export interface Tab {
  root: Pane;
  pinned?: boolean;
  color?: TabColor;
}

export interface Layout {
  tabs: Tab[];
  /** The projects that are folded in the sidebar. */
  collapsed: string[];
  /** The worktrees whose tabs are all listed. The others are folded into one row. */
  unfolded?: string[];
  /** Commit messages that are written and not yet used, by their worktree. */
  messages?: Record<string, string>;
  /** Whether a review shows the old lines beside the new. */
  sideBySide?: boolean;
  /** In pixels, once the person has dragged an edge. */
  sidebarWidth?: number;
  panelWidth?: number;
}

/** All that the layout needs to know of a row. */
export interface Row {
  id: string;
  project: string;
  worktree?: string;
  shell?: boolean;
  duty?: { first?: boolean };
}

const maxDepth = 32;

export function terminalsOf(pane: Pane): string[] {
  return "terminal" in pane ? [pane.terminal] : pane.panes.flatMap(terminalsOf);
}

export function firstTerminal(pane: Pane): string {
  return "terminal" in pane ? pane.terminal : firstTerminal(pane.panes[0]!);
}

export function tabOf(layout: Layout, terminal: string | null): Tab | undefined {
  return terminal === null ? undefined : layout.tabs.find((tab) => terminalsOf(tab.root).includes(terminal));
}

/**
 * Makes a layout of anything: each row appears exactly once, and nothing else does. It is pure and
 * its result is never stored unless a person changes it, so that two windows have nothing to fight over.
 */
export function reconcile(stored: unknown, rows: readonly Row[]): Layout {
  const unplaced = new Set(rows.map((row) => row.id));
  const tabs: Tab[] = [];
  for (const entry of list(field(stored, "tabs"))) {
    const root = readPane(field(entry, "root"), unplaced, 0);
    if (!root) continue;
    const tab: Tab = { root };
    const color = tabColors.find((known) => known === field(entry, "color"));
    if (color) tab.color = color;
    if (field(entry, "pinned") === true) tab.pinned = true;
    tabs.push(tab);
  }
  for (const terminal of unplaced) tabs.push({ root: { terminal, size: 1 } });

  const folded = new Set(list(field(stored, "collapsed")));
  const collapsed = [...new Set(rows.map((row) => row.project))].filter((project) => folded.has(project));
  const layout: Layout = { tabs, collapsed };
  const opened = new Set(list(field(stored, "unfolded")));
  const unfolded = [...new Set(rows.flatMap((row) => row.worktree ?? []))].filter((root) => opened.has(root));
  if (unfolded.length > 0) layout.unfolded = unfolded;
  const messages = Object.entries(field(stored, "messages") ?? {}).filter(([, text]) => typeof text === "string");
  if (messages.length > 0) layout.messages = Object.fromEntries(messages);
  if (field(stored, "sideBySide") === true) layout.sideBySide = true;
  for (const name of ["sidebarWidth", "panelWidth"] as const) {
    const width = field(stored, name);
    if (typeof width === "number" && width > 0 && width < 1e5) layout[name] = width;
  }
  return layout;
}

function readPane(value: unknown, unplaced: Set<string>, depth: number): Pane | undefined {
  const weight = field(value, "size");
  const size = typeof weight === "number" && weight >= 1e-3 && weight <= 1e6 ? weight : 1;
  const terminal = field(value, "terminal");
  if (typeof terminal === "string") return unplaced.delete(terminal) ? { terminal, size } : undefined;
  if (depth === maxDepth) return undefined;
  const panes = list(field(value, "panes")).flatMap((pane) => readPane(pane, unplaced, depth + 1) ?? []);
  return join(field(value, "direction") === "column" ? "column" : "row", panes, size);
}

/** A split of the given panes, which is no split at all unless there are two. */
export function join(direction: Split["direction"], panes: Pane[], size: number): Pane | undefined {
  return panes.length > 1 ? { direction, panes, size } : panes[0] && { ...panes[0], size };
}

function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
