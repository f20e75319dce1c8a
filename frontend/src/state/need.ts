// In which order terminals need the person.
import type { Terminal } from "../api/wire";
import { settingsAt } from "./machines";
import { sinceOf, stateOf } from "./standing";
import type { PageState } from "./store";

export const statesByNeed: ReturnType<typeof stateOf>[] = [
  "waiting",
  "failed",
  "limited",
  "interrupted",
  "done",
  "working",
  "running",
  "idle",
  "unreachable",
  "exited",
  "stopped",
];

const rankOf = (terminal: Terminal) => statesByNeed.indexOf(stateOf(terminal));

/** Those that wait or have ended come longest first. The others keep their order, so that they seldom move. */
export function byNeed(terminals: Terminal[]): Terminal[] {
  const working = statesByNeed.indexOf("working");
  return terminals.toSorted((a, b) => rankOf(a) - rankOf(b) || (rankOf(a) < working ? sinceOf(a) - sinceOf(b) : 0));
}

/** Whether Berth will continue an agent at the end of its usage limit, so that nobody is needed. */
export function continuesItself(state: PageState, { id, continuable }: Terminal): boolean {
  return !!continuable && !!settingsAt(state, id)?.limits.continue;
}

const works = (terminal: Terminal) => stateOf(terminal) === "working";
const visit = ({ id, state_since }: Terminal) => `${id} ${state_since}`;

/**
 * Returns where each press of the jump key leads. A round takes in once each terminal that waits or
 * has ended unseen, and then one that works. It begins again when the person has gone elsewhere.
 */
export function jumper(): (terminals: Terminal[], from: Terminal | undefined) => Terminal | undefined {
  const round = new Set<string>();
  let last: string | undefined;
  return (terminals, from) => {
    if (from?.id !== last) round.clear();
    if (from) round.add(visit(from));
    const line = byNeed(terminals);
    const needy = line.filter(
      (one) => stateOf(one) !== "unreachable" && (one.state === "waiting" || one.state === "done"),
    );
    let next = needy.find((one) => !round.has(visit(one)));
    if (!next) {
      round.clear();
      const working = line.filter(works);
      const at = working.findIndex(({ id }) => id === from?.id);
      next = at < 0 ? (working[0] ?? needy[0]) : (needy[0] ?? working[at + 1] ?? working[0]);
    }
    last = next?.id;
    return next;
  };
}
