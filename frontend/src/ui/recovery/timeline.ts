// Turns the journal into the lanes of the Recovery panel's plot.
import type { Entry, Kind } from "../../api/wire";

export type Outcome = "admitted" | "refused" | "fault";

/** Events that fall together on a lane. `from` and `to` are shares of the plot's width. */
export interface Mark {
  outcome: Outcome;
  from: number;
  to: number;
  count: number;
  /** What the first of them was. */
  entry: Entry;
}

export interface Lane {
  marks: Mark[];
  totals: Record<Outcome, number>;
  /** The host budget reached its cap. */
  gaveUp?: boolean;
}

/** The lane of what concerns no one terminal. */
export const appLane = "";

/** The lane of the link to a machine, which the journal knows by its number. */
export const linkLane = (machine: number) => `link ${machine}`;

export const isTerminalLane = (id: string) => id !== appLane && !id.startsWith("link ");

const outcomes: Partial<Record<Kind, Outcome>> = {
  "remount.admitted": "admitted",
  "restart.admitted": "admitted",
  "reload.admitted": "admitted",
  "host.admitted": "admitted",
  "continue.admitted": "admitted",
  "continue.refused": "refused",
  "terminal.paused": "fault",
  "host.refused": "refused",
  "host.failed": "fault",
  "remount.refused": "refused",
  "restart.refused": "refused",
  "reload.refused": "refused",
  "restart.failed": "fault",
  "storage.failed": "fault",
  "database.damaged": "fault",
  "output.damaged": "fault",
  "link.connected": "admitted",
  "link.refused": "refused",
  "link.lost": "fault",
  "link.failed": "fault",
  crash: "fault",
};

const minute = 60_000;

export const ranges = [
  { label: "5 min", ms: 5 * minute },
  { label: "1 hour", ms: 60 * minute },
  { label: "1 day", ms: 24 * 60 * minute },
  { label: "30 days", ms: 30 * 24 * 60 * minute },
] as const;

/** The shortest range that shows the latest trouble. */
export function fittingRange(journal: Entry[], now: number): number {
  const latest = Math.max(...journal.filter(({ kind }) => outcomes[kind]).map(({ last_at }) => Date.parse(last_at)));
  return (ranges.find(({ ms }) => now - latest < ms) ?? ranges[0]).ms;
}

/** Marks closer than this are drawn as one, which bounds their number. */
const touching = 0.005;

/** The lanes, by terminal, of the `rangeMs` before `now`. An entry that is partly inside counts whole. */
export function lanesOf(journal: Entry[], now: number, rangeMs: number): Map<string, Lane> {
  const share = (time: string) => Math.min(1, 1 - (now - Date.parse(time)) / rangeMs);
  const lanes = new Map<string, Lane>();
  for (const entry of journal.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))) {
    const outcome = outcomes[entry.kind];
    const from = Math.max(0, share(entry.at));
    const to = share(entry.last_at);
    if (!outcome || to < 0) continue;

    // A remount of a terminal that never was has no id, and is no trouble of the app's.
    if (entry.terminal === appLane && entry.kind.startsWith("remount.")) continue;
    if (entry.kind === "link.connected" && entry.detail.by) continue;
    const id = entry.detail.machine ? linkLane(entry.detail.machine) : entry.terminal;
    const lane = lanes.get(id) ?? { marks: [], totals: { admitted: 0, refused: 0, fault: 0 } };
    lanes.set(id, lane);
    lane.totals[outcome] += entry.count;
    lane.gaveUp ||= entry.kind === "host.refused" && entry.detail.refusal === "cap";
    const last = lane.marks.findLast((mark) => mark.outcome === outcome);
    if (last && from <= (outcome === "refused" ? last.to : last.from) + touching) {
      last.to = Math.max(last.to, to);
      last.count += entry.count;
    } else {
      lane.marks.push({ outcome, from, to, count: entry.count, entry });
    }
  }
  return lanes;
}

/** "3 admitted, 1,107 refused" */
export function summary({ totals, gaveUp }: Lane): string {
  const counts = Object.entries(totals)
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => `${count.toLocaleString("en")} ${outcome}${outcome === "fault" && count > 1 ? "s" : ""}`)
    .join(", ");
  return gaveUp ? `${counts}; Berth gave up` : counts;
}
