// The page's picture of the host, and the pure steps that change it.
import { machineOf } from "../api/machines";
import type { Event, Machine, Terminal } from "../api/wire";
import { groupTabs, inOrder, inStacks, leadRank, stackOf, type Group } from "../layout/groups";
import { reconcile, tabOf, terminalsOf, type Layout, type Row } from "../layout/layout";
import { tellApart, type Named } from "./names";
import { awayOf } from "./standing";
import { mergeTopics, type SomeTopics } from "./topics";

export interface Model {
  /** Every row, closing ones too, oldest first. */
  terminals: ReadonlyMap<string, Named>;
  /** Those of all machines together, and of each by its name. */
  topics: SomeTopics;
  topicsOn: ReadonlyMap<string, SomeTopics>;
  /** The stored layout, reconciled with the rows that are not closing. */
  layout: Layout;
  groups: Group[];
  /** The terminal that takes the keys. Its tab is the selected one. Each window has its own. */
  selected: string | null;
}

export const emptyModel: Model = {
  terminals: new Map(),
  topics: {},
  topicsOn: new Map(),
  layout: { tabs: [], collapsed: [] },
  groups: [],
  selected: null,
};

export function openRows(terminals: Model["terminals"]): Terminal[] {
  return [...terminals.values()].filter((terminal) => !terminal.closing_at);
}

export function applyEvent(model: Model, event: Event): Model {
  const parts: [string, Event][] = [["", event], ...Object.entries(event.machines ?? {})];
  const topicsOn = new Map(event.full ? [] : model.topicsOn);
  const named = new Set<string>();
  for (const [machine, { full, topics }] of parts) {
    if (!full && !topics) continue;
    const before = topicsOn.get(machine);
    for (const name of Object.keys({ ...(full && model.topicsOn.get(machine)), ...topics })) named.add(name);
    // What the host left out of its first event stays, unless it is another machine's.
    const kept = machine === "" ? model.topicsOn.get("") : full ? undefined : before;
    if (kept ?? topics) topicsOn.set(machine, { ...kept, ...(topics as SomeTopics) });
    else topicsOn.delete(machine);
  }
  const topics = mergeTopics(model.topics, topicsOn, [...named]);

  const rows = parts.flatMap(([, part]) => part.terminals ?? []);
  const someWent = parts.some(([, part]) => part.full || part.removed?.length);
  let { terminals } = model;
  if (someWent || rows.length > 0 || topics.machines !== model.topics.machines) {
    const next = new Map(event.full ? [] : terminals);
    for (const [machine, { full, removed = [] }] of parts) {
      if (full) for (const id of next.keys()) if (machineOf(id) === machine) next.delete(id);
      for (const id of removed) next.delete(id);
    }
    for (const terminal of rows.toSorted(byAge)) next.set(terminal.id, terminal);
    markAway(next, topics.machines ?? []);
    tellApart(next);
    terminals = next;
  }

  // Most events change only a title or a state, and must not redraw the tabs and splits.
  const moves = (row: Terminal) => {
    const before = model.terminals.get(row.id);
    return !before || placeOf(before) !== placeOf(row) || before.closing_at !== row.closing_at;
  };
  const rearranged = topics.layout !== model.topics.layout || topics.attempts !== model.topics.attempts;
  if (!someWent && !rows.some(moves) && !rearranged) return { ...model, terminals, topics, topicsOn };
  const layout = keep(model.layout, reconcile(topics.layout, openRows(terminals)));
  const groups = keep(model.groups, groupTabs(layout, terminals, topics.attempts));
  return { terminals, topics, topicsOn, layout, groups, selected: nextSelected(model, inOrder(groups)) };
}

function markAway(rows: Map<string, Named>, machines: Machine[]): void {
  if (machines.length === 0) return;
  const aways = new Map(machines.map((machine) => [machine.name, awayOf(machine)]));
  for (const row of rows.values()) {
    const away = aways.get(machineOf(row.id));
    if (away !== row.away) rows.set(row.id, { ...row, away });
  }
}

function placeOf(row: Row): string {
  return [row.project, row.worktree, leadRank(row)].join("\0");
}

// `localeCompare` with options may build a collator for each pair.
const numeric = new Intl.Collator("en", { numeric: true });

function byAge(a: Terminal, b: Terminal): number {
  return numeric.compare(a.id, b.id);
}

function keep<T>(before: T, after: T): T {
  return JSON.stringify(before) === JSON.stringify(after) ? before : after;
}

/**
 * The selection stays. If its terminal went, it passes to a neighbour in its split, its worktree or its
 * project; with none, the first row takes it.
 */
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
