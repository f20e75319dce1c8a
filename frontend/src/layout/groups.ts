import { firstTerminal, terminalsOf, type Layout, type Row, type Tab } from "./layout";

/** A heading in the sidebar, with its tabs. */
export interface Group {
  /** Null for the pinned tabs. */
  project: string | null;
  collapsed: boolean;
  stacks: Stack[];
}

/** The tabs of one worktree, or else a single tab. The first stands for all while the stack is folded. */
export interface Stack {
  /** The worktree's root, or "". */
  worktree: string;
  /** What it shares with the other attempts at its task, or "". They stand side by side. */
  attempts: string;
  folded: boolean;
  tabs: Tab[];
}

type Rows = ReadonlyMap<string, Row>;

/** Brings together the items with the same key, where the first of them stands. One with the key "" stays alone. */
export function cluster<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const clusters = new Map<unknown, T[]>();
  for (const item of items) {
    const key = keyOf(item) || item;
    if (!clusters.has(key)) clusters.set(key, []);
    clusters.get(key)?.push(item);
  }
  return [...clusters.values()];
}

/** A split that reaches beyond one worktree belongs to none, so that no fold hides another's terminal. */
function worktreeOf({ root }: Tab, rows: Rows): string {
  const [first = "", ...rest] = terminalsOf(root).map((id) => rows.get(id)?.worktree ?? "");
  return rest.every((other) => other === first) ? first : "";
}

/** Lowest for what a worktree was made for: an agent, else a shell, else a command of its project. */
export function leadRank({ shell, duty }: Row): number {
  return duty && !duty.first ? 2 : shell ? 1 : 0;
}

function stackTabs(tabs: Tab[], layout: Layout, rows: Rows, attempts: Record<string, string>): Stack[] {
  const rank = ({ root }: Tab) =>
    Math.min(
      ...terminalsOf(root)
        .flatMap((id) => rows.get(id) ?? [])
        .map(leadRank),
    );
  const stacks = cluster(tabs, (tab) => worktreeOf(tab, rows)).map((own): Stack => {
    const lead = own.reduce((best, tab) => (rank(tab) < rank(best) ? tab : best));
    const worktree = worktreeOf(lead, rows);
    return {
      worktree,
      attempts: attempts[worktree] ?? "",
      folded: own.length > 1 && !layout.unfolded?.includes(worktree),
      tabs: [lead, ...own.filter((tab) => tab !== lead)],
    };
  });
  return cluster(stacks, (stack) => stack.attempts).flat();
}

/**
 * Pinned tabs first, then each project where its first tab stands, and so each worktree within its
 * project. A split goes with its first terminal. `attempts` is the host's topic.
 */
export function groupTabs(layout: Layout, rows: Rows, attempts: Record<string, string> = {}): Group[] {
  const groups = new Map<string | null, Tab[]>([[null, []]]);
  for (const tab of layout.tabs) {
    const project = tab.pinned ? null : (rows.get(firstTerminal(tab.root))?.project ?? "");
    if (!groups.has(project)) groups.set(project, []);
    groups.get(project)?.push(tab);
  }
  const alone = (tab: Tab): Stack => ({ worktree: worktreeOf(tab, rows), attempts: "", folded: false, tabs: [tab] });
  return [...groups]
    .filter(([, tabs]) => tabs.length > 0)
    .map(([project, tabs]) => ({
      project,
      collapsed: project !== null && layout.collapsed.includes(project),
      stacks: project === null ? tabs.map(alone) : stackTabs(tabs, layout, rows, attempts),
    }));
}

export function inStacks(stacks: Stack[]): string[] {
  return stacks.flatMap((stack) => stack.tabs.flatMap((tab) => terminalsOf(tab.root)));
}

/** The groups' terminals, from top to bottom. */
export function inOrder(groups: Group[]): string[] {
  return groups.flatMap((group) => inStacks(group.stacks));
}

export function stackOf(groups: Group[], terminal: string): Stack | undefined {
  return groups.flatMap((group) => group.stacks).find((stack) => inStacks([stack]).includes(terminal));
}

/**
 * The terminals that move when one is put beside another, and those that they go round. A tab moves
 * by itself within its worktree, a worktree within its attempts, and beyond those all of them go.
 */
export function movingParts(groups: Group[], moved: string, target: string): [string[], string[]] {
  const [from, to] = [stackOf(groups, moved), stackOf(groups, target)];
  if (!from || !to || from === to) return [[moved], [target]];
  const all = groups.flatMap((group) => group.stacks);
  const apart = from.attempts !== to.attempts;
  const whole = (stack: Stack) =>
    inStacks(apart && stack.attempts ? all.filter(({ attempts }) => attempts === stack.attempts) : [stack]);
  return [whole(from), whole(to)];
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
 * Puts the tabs in the order of `groups`. A project or a worktree then keeps its place whichever of
 * its tabs goes. Pinned tabs stay where they are, and one that is closing follows the tab before it.
 */
export function gather(layout: Layout, rows: Rows, groups: Group[]): Layout {
  const projects = new Map(groups.map(({ project }, i) => [project, i]));
  const listed = new Map(inOrder(groups).map((id, i) => [id, i]));
  const lastPlaces = new Map<number, number>();
  const loose = layout.tabs
    .filter((tab) => !tab.pinned)
    .map((tab) => {
      const project = projects.get(rows.get(firstTerminal(tab.root))?.project ?? "") ?? groups.length;
      const place = terminalsOf(tab.root).flatMap((id) => listed.get(id) ?? [])[0] ?? lastPlaces.get(project) ?? -1;
      lastPlaces.set(project, place);
      return { tab, project, place };
    })
    .sort((a, b) => a.project - b.project || a.place - b.place);
  return { ...layout, tabs: layout.tabs.map((tab) => (tab.pinned ? tab : loose.shift()!.tab)) };
}
