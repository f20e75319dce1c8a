import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { sinceOf, stateOf } from "../../state/standing";
import { byNeed, continuesItself } from "../../state/need";
import { listTerminals, type PageState } from "../../state/store";
import { Clipped, formatSpan, useNow } from "../kit";

/** The terminals that wait for the person, and have no card that says so. */
export function waiters(state: PageState): Terminal[] {
  const carded = new Set(state.topics.approvals?.map(({ terminal }) => terminal));
  const waits = (terminal: Terminal) =>
    stateOf(terminal) === "waiting" || (terminal.queue_paused && !continuesItself(state, terminal));
  return byNeed(listTerminals(state).filter((terminal) => waits(terminal) && !carded.has(terminal.id)));
}

export function Waiter({ terminal }: { terminal: Terminal }) {
  const now = useNow();
  const why = stateOf(terminal) === "waiting" ? "waits for you in its terminal" : "has a paused queue";
  return (
    <button type="button" className="approval" data-waiter={terminal.id} onClick={() => selectTerminal(terminal.id)}>
      <span className="approval-head">
        <Clipped className="strong" text={nameOf(terminal)} />
        <time className="muted">{formatSpan(now - sinceOf(terminal))}</time>
      </span>
      <span className="approval-wish truncate muted">
        {why}, in {folderName(terminal.cwd)}
      </span>
      {terminal.question && <bdi className="approval-text mono">{terminal.question}</bdi>}
    </button>
  );
}
