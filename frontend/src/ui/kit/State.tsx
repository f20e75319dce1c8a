import {
  Circle,
  CircleCheck,
  CircleDot,
  CircleDotDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  Hand,
  Hourglass,
  Square,
  Unplug,
} from "lucide-react";
import type { Terminal } from "../../api/wire";
import { stateInFull, stateOf } from "../../state/standing";

// Each state has a shape and a word of its own, so that none is told by colour alone.
const icons = {
  idle: Circle,
  working: CircleDotDashed,
  running: CircleDot,
  waiting: Hand,
  done: CircleCheck,
  failed: CircleX,
  interrupted: CircleSlash,
  limited: Hourglass,
  exited: Square,
  stopped: CirclePause,
  unreachable: Unplug,
};

type State = keyof typeof icons;

/** Whether it makes sense to say for how long a terminal has been in a state. */
export function hasAge(state: State): boolean {
  return !["limited", "unreachable", "exited", "stopped"].includes(state);
}

/** Always goes with the state's word. */
export function StateIcon({ state }: { state: State }) {
  const Icon = icons[state];
  return <Icon size={14} className={`state-icon state-${state}`} aria-hidden />;
}

export function StateBadge(props: { terminal: Terminal } | { state: State }) {
  const state = "state" in props ? props.state : stateOf(props.terminal);
  return (
    <span className={`state-badge state-${state}`}>
      <StateIcon state={state} />
      <span>{"state" in props ? state : stateInFull(props.terminal)}</span>
    </span>
  );
}
