// Pure changes to a reconciled layout. None adds or drops a terminal.
import { join, tabOf, terminalsOf, type Layout, type Pane, type Tab } from "./layout";

export type Side = "left" | "right" | "top" | "bottom";

function without(pane: Pane, terminal: string): Pane | undefined {
  if ("terminal" in pane) return pane.terminal === terminal ? undefined : pane;
  const panes = pane.panes.flatMap((child) => without(child, terminal) ?? []);
  return join(pane.direction, panes, pane.size);
}

function insert(pane: Pane, terminal: string, target: string, side: Side): Pane {
  const direction = side === "left" || side === "right" ? "row" : "column";
  const pair = (size: number): Pane[] =>
    (side === "left" || side === "top" ? [terminal, target] : [target, terminal]).map((id) => ({ terminal: id, size }));
  if ("terminal" in pane) return pane.terminal === target ? { direction, panes: pair(1), size: pane.size } : pane;
  // Along a split's own direction, the newcomer takes half of the target's share.
  const panes = pane.panes.flatMap((child) =>
    pane.direction === direction && "terminal" in child && child.terminal === target
      ? pair(child.size / 2)
      : insert(child, terminal, target, side),
  );
  return { ...pane, panes };
}

/** Takes a terminal from wherever it is, and splits the target with it. */
export function moveBeside(layout: Layout, terminal: string, target: string, side: Side): Layout {
  const [from, to] = [tabOf(layout, terminal), tabOf(layout, target)];
  if (terminal === target || !from || !to) return layout;
  // A tab that joins another whole brings its pin and colour along.
  const brought = "terminal" in from.root ? from : undefined;
  const joined = { ...to, pinned: to.pinned || brought?.pinned, color: to.color ?? brought?.color };
  const tabs = layout.tabs.flatMap((tab) => {
    const rest = without(tab.root, terminal);
    return rest ? { ...(tab === to ? joined : tab), root: insert(rest, terminal, target, side) } : [];
  });
  return { ...layout, tabs };
}

/** Gives a terminal of a split a tab of its own, after the one that it leaves, and pinned and coloured as that is. */
export function detach(layout: Layout, terminal: string): Layout {
  const from = tabOf(layout, terminal);
  const rest = from && without(from.root, terminal);
  if (!rest) return layout;
  const tabs = layout.tabs.flatMap((tab) =>
    tab === from
      ? [
          { ...tab, root: rest },
          { ...tab, root: { terminal, size: 1 } },
        ]
      : tab,
  );
  return { ...layout, tabs };
}

/** Puts the tabs of `moved` just before, or just after, all the tabs of `targets`. */
export function reorder(layout: Layout, moved: string[], targets: string[], after: boolean): Layout {
  const holds = (ids: string[]) => (tab: Tab) => terminalsOf(tab.root).some((id) => ids.includes(id));
  const moving = layout.tabs.filter(holds(moved));
  const rest = layout.tabs.filter((tab) => !moving.includes(tab));
  const at = after ? rest.findLastIndex(holds(targets)) : rest.findIndex(holds(targets));
  return at < 0 ? layout : { ...layout, tabs: rest.toSpliced(after ? at + 1 : at, 0, ...moving) };
}

export function changeTab(layout: Layout, terminal: string, change: Partial<Omit<Tab, "root">>): Layout {
  const changed = tabOf(layout, terminal);
  return { ...layout, tabs: layout.tabs.map((tab) => (tab === changed ? { ...tab, ...change } : tab)) };
}

/** Sets the sizes in one split. `shares` names each of its panes by a terminal in it. */
export function resize(layout: Layout, shares: Record<string, number>): Layout {
  const named = Object.keys(shares);
  const visit = (pane: Pane): Pane => {
    if ("terminal" in pane) return pane;
    const names = pane.panes.map((child) => terminalsOf(child).find((id) => named.includes(id)));
    if (names.filter(Boolean).length !== named.length) return { ...pane, panes: pane.panes.map(visit) };
    // A pane with no share is closing. It gets an even one, in case it comes back.
    const panes = pane.panes.map((child, i) => ({ ...child, size: shares[names[i] ?? ""] ?? 100 / named.length }));
    return { ...pane, panes };
  };
  return { ...layout, tabs: layout.tabs.map((tab) => ({ ...tab, root: visit(tab.root) })) };
}

/** Multiplies a terminal's share of its split, which stays between a tenth and nine tenths. */
export function grow(layout: Layout, terminal: string, factor: number): Layout {
  const visit = (pane: Pane): Pane => {
    if ("terminal" in pane) return pane;
    const own = pane.panes.find((child) => "terminal" in child && child.terminal === terminal);
    if (!own) return { ...pane, panes: pane.panes.map(visit) };
    const rest = pane.panes.reduce((sum, child) => sum + child.size, -own.size);
    const size = Math.min(Math.max(own.size * factor, rest / 9), rest * 9);
    return { ...pane, panes: pane.panes.map((child) => (child === own ? { ...own, size } : child)) };
  };
  return { ...layout, tabs: layout.tabs.map((tab) => ({ ...tab, root: visit(tab.root) })) };
}

export function setCollapsed(layout: Layout, project: string, collapsed: boolean): Layout {
  const others = layout.collapsed.filter((folded) => folded !== project);
  return { ...layout, collapsed: collapsed ? [...others, project] : others };
}

export function setFolded(layout: Layout, worktree: string, folded: boolean): Layout {
  const others = (layout.unfolded ?? []).filter((open) => open !== worktree);
  return { ...layout, unfolded: folded ? others : [...others, worktree] };
}
