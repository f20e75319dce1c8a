import { firstTerminal, terminalsOf, type Layout, type Row, type Tab } from "./layout";

/** A heading in the sidebar, with its tabs. */
export interface Group {
  /** Null for the pinned tabs. */
  project: string | null;
  collapsed: boolean;
  tabs: Tab[];
}

/** Pinned tabs first, then each project where its first tab stands. A split goes with its first terminal. */
export function groupTabs(layout: Layout, rows: ReadonlyMap<string, Row>): Group[] {
  const groups = new Map<string | null, Tab[]>([[null, []]]);
  for (const tab of layout.tabs) {
    const project = tab.pinned ? null : (rows.get(firstTerminal(tab.root))?.project ?? "");
    if (!groups.has(project)) groups.set(project, []);
    groups.get(project)?.push(tab);
  }
  return [...groups]
    .filter(([, tabs]) => tabs.length > 0)
    .map(([project, tabs]) => ({ project, tabs, collapsed: project !== null && layout.collapsed.includes(project) }));
}

/** The groups' terminals, from top to bottom. */
export function inOrder(groups: Group[]): string[] {
  return groups.flatMap((group) => group.tabs.flatMap((tab) => terminalsOf(tab.root)));
}

/** Sorts groups or tabs by the one of their terminals that comes first in `order`. Those with none go last. */
export function ranked<T>(items: T[], order: string[], idsOf: (item: T) => string[]): T[] {
  if (order.length === 0) return items;
  const rank = (item: T) =>
    Math.min(
      order.length,
      ...idsOf(item)
        .map((id) => order.indexOf(id))
        .filter((at) => at >= 0),
    );
  return items.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * Puts each project's tabs side by side, in the order of `groups`. A project then keeps its place
 * whichever of its tabs goes. Pinned tabs stay where they are.
 */
export function gather(layout: Layout, rows: ReadonlyMap<string, Row>, groups: Group[]): Layout {
  const places = new Map(groups.map(({ project }, i) => [project, i]));
  const place = (tab: Tab) => places.get(rows.get(firstTerminal(tab.root))?.project ?? "") ?? groups.length;
  const loose = layout.tabs.filter((tab) => !tab.pinned).sort((a, b) => place(a) - place(b));
  return { ...layout, tabs: layout.tabs.map((tab) => (tab.pinned ? tab : loose.shift()!)) };
}
