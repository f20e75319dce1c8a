// The topics of all machines, as one.
import type { Topics } from "../api/wire";

export type SomeTopics = Partial<Topics>;

type Merges = { [Name in keyof Topics]?: (all: Topics[Name][], before: Topics[Name] | undefined) => Topics[Name] };

const together = <Value>(all: Record<string, Value>[]) => Object.fromEntries(all.flatMap((one) => Object.entries(one)));
const changed = (_: unknown, before = 0) => before + 1;
const sum = (all: number[]) => all.reduce((a, b) => a + b, 0);

/** The other topics, such as the layout and the settings, are this machine's alone. */
const merges: Merges = {
  alerts: sum,
  approvals: (all) => all.flat().sort((a, b) => Date.parse(a.asked_at) - Date.parse(b.asked_at)),
  attempts: together,
  git: together,
  "git.work": (all) => all.flat(),
  history: changed,
  journal: changed,
  messages: changed,
  projects: (all, before) => ({
    revision: changed(all, before?.revision),
    unprepared: all.flatMap(({ unprepared }) => unprepared),
  }),
  pull_requests: together,
  queues: changed,
  reviews: changed,
  turns: (all, before) => ({ revision: changed(all, before?.revision), unseen: sum(all.map(({ unseen }) => unseen)) }),
};

function merge<Name extends keyof Topics>(name: Name, each: ReadonlyMap<string, SomeTopics>, before: SomeTopics) {
  const all = [...each.values()].flatMap((topics) => (topics[name] == null ? [] : [topics[name] as Topics[Name]]));
  return merges[name]?.(all, before[name]) ?? each.get("")?.[name];
}

/** `before`, with the named topics made anew from those of each machine. */
export function mergeTopics(before: SomeTopics, each: ReadonlyMap<string, SomeTopics>, names: string[]): SomeTopics {
  if (names.length === 0) return before;
  return { ...before, ...Object.fromEntries(names.map((name) => [name, merge(name as keyof Topics, each, before)])) };
}
