// In which order terminals need the person.
import type { Terminal } from "../api/wire";
import { stateOf } from "./names";

export const statesByNeed: ReturnType<typeof stateOf>[] = [
  "waiting",
  "failed",
  "limited",
  "interrupted",
  "done",
  "working",
  "running",
  "idle",
  "exited",
  "stopped",
];

const rankOf = (terminal: Terminal) => statesByNeed.indexOf(stateOf(terminal));
const since = (terminal: Terminal) => Date.parse(terminal.state_since);

/** Those that wait or have ended come longest first. The others keep their order, so that they seldom move. */
export function byNeed(terminals: Terminal[]): Terminal[] {
  const working = statesByNeed.indexOf("working");
  return terminals.toSorted((a, b) => rankOf(a) - rankOf(b) || (rankOf(a) < working ? since(a) - since(b) : 0));
}

/** Where the jump key leads. What has ended is passed over once it has been seen. */
export function nextInNeed(terminals: Terminal[], from: Terminal | undefined): Terminal | undefined {
  const works = (terminal: Terminal) => stateOf(terminal) === "working";
  const line = byNeed(terminals).filter((one) => one.state === "waiting" || one.state === "done" || works(one));
  const [first] = line;
  if (from && works(from) && first && !works(first)) return first;
  return line[line.findIndex(({ id }) => id === from?.id) + 1] ?? first;
}
