// The page's picture of the host, and the pure steps that change it.
import type { Event, Terminal, Topics } from "../api/wire";
import { groupTabs, inOrder, inStacks, leadRank, stackOf, type Group } from "../layout/groups";
import { reconcile, tabOf, terminalsOf, type Layout, type Row } from "../layout/layout";
import { tellApart } from "./names";

export interface Model {
  /** Every row, closing ones too, oldest first. */
  terminals: ReadonlyMap<string, Terminal>;
  topics: Partial<Topics>;
  /** The stored layout, reconciled with the rows that are not closing. */
  layout: Layout;
  groups: Group[];
  /** The terminal that takes the keys. Its tab is the selected one. Each window has its own. */
  selected: string | null;
}

export const emptyModel: Model = {
  terminals: new Map(),
  topics: {},
  layout: { tabs: [], collapsed: [] },
  groups: [],
  selected: null,
};

export function openRows(terminals: Model["terminals"]): Terminal[] {
  return [...terminals.values()].filter((terminal) => !terminal.closing_at);
}

export function applyEvent(model: Model, event: Event): Model {
  let { terminals } = model;
  if (event.full || event.terminals?.length || event.removed?.length) {
    const next = new Map(event.full ? [] : terminals);
    for (const terminal of (event.terminals ?? []).toSorted(byAge)) next.set(terminal.id, terminal);
    for (const id of event.removed ?? []) next.delete(id);
    tellApart(next);
    terminals = next;
  }
  const topics = event.topics ? { ...model.topics, ...(event.topics as Partial<Topics>) } : model.topics;

  // Most events change only a title or a state, and must not redraw the tabs and splits.
  const moves = (row: Terminal) => {
    const before = model.terminals.get(row.id);
    return !before || placeOf(before) !== placeOf(row) || before.closing_at !== row.closing_at;
  };
  const rearranged = topics.layout !== model.topics.layout || topics.attempts !== model.topics.attempts;
  if (!event.full && !event.removed?.length && !event.terminals?.some(moves) && !rearranged) {
    return { ...model, terminals, topics };
  }
  const layout = keep(model.layout, reconcile(topics.layout, openRows(terminals)));
  const groups = keep(model.groups, groupTabs(layout, terminals, topics.attempts));
  return { terminals, topics, layout, groups, selected: nextSelected(model, inOrder(groups)) };
}

function placeOf(row: Row): string {
  return [row.project, row.worktree, leadRank(row)].join("\0");
}

function byAge(a: Terminal, b: Terminal): number {
  return a.id.localeCompare(b.id, "en", { numeric: true });
}

function keep<T>(before: T, after: T): T {
  return JSON.stringify(before) === JSON.stringify(after) ? before : after;
}

/** The selection stays; if its terminal went, it passes to a neighbour in its split, its worktree or its project; with none, the first row takes it. */
function nextSelected({ selected, layout, groups }: Model, order: string[]): string | null {
  if (selected === null) return order[0] ?? null;
  if (order.includes(selected)) return selected;
  const tab = tabOf(layout, selected);
  const near = (ids: string[]) => {
    const at = ids.indexOf(selected);
    return [...ids.slice(at + 1), ...ids.slice(0, at).reverse()].find((id) => order.includes(id));
  };
  const project = groups.filter((group) => inOrder([group]).includes(selected));
  const stack = stackOf(groups, selected);
  const stacked = stack ? inStacks([stack]) : [];
  return (
    near(tab ? terminalsOf(tab.root) : []) ??
    (stack?.folded ? order.find((id) => stacked.includes(id)) : near(stacked)) ??
    near(inOrder(project)) ??
    near(inOrder(groups)) ??
    order[0] ??
    null
  );
}
