import { Circle, CircleCheck, CircleDotDashed, CirclePause, CircleX, Hand, Square } from "lucide-react";
import type { Terminal } from "../../api/wire";
import { stateOf } from "../../state/names";

// Each state has a shape and a word of its own, so that none is told by colour alone.
const icons = {
  idle: Circle,
  working: CircleDotDashed,
  waiting: Hand,
  done: CircleCheck,
  exited: Square,
  failed: CircleX,
  stopped: CirclePause,
};

/** Always goes with the state's word. */
export function StateIcon({ terminal }: { terminal: Terminal }) {
  const state = stateOf(terminal);
  const Icon = icons[state];
  return <Icon size={14} className={`state-icon state-${state}`} aria-hidden />;
}

export function StateBadge({ terminal }: { terminal: Terminal }) {
  const state = stateOf(terminal);
  return (
    <span className={`state-badge state-${state}`}>
      <StateIcon terminal={terminal} />
      <span>{state}</span>
    </span>
  );
}
