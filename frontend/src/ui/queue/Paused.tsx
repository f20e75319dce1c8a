import type { ReactNode } from "react";
import { host } from "../../api/link";
import type { Obstacle, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { continuesItself } from "../../state/need";
import { usePage } from "../../state/store";
import { Banner, Button } from "../kit";

const causes: Record<string, string> = {
  failed: ", as the last turn failed",
  interrupted: ", as the last turn was interrupted",
  limited: ", as the agent is at its limit",
};

export const obstacles: Record<Obstacle, string> = {
  no_agent: "It waits until an agent runs here.",
  no_rule: "Berth can't tell when this agent is ready. Give its profile a Ready rule in Settings.",
  draft: "It waits until the agent's prompt is empty.",
};

export function continueQueue({ id }: Terminal): Promise<unknown> {
  return host.call("queue.continue", { terminal: id });
}

/** Says why a queue waits for the person, if it does. `children` are further buttons. */
export function Paused({ terminal, children }: { terminal: Terminal; children?: ReactNode }) {
  const byItself = usePage((state) => continuesItself(state, terminal));
  if (!terminal.queue_paused) return null;
  const actions = (
    <>
      {children}
      <Button onClick={() => runCommand("queue.continue", terminal)}>Continue the queue</Button>
    </>
  );
  return (
    <Banner tone="warning" actions={actions}>
      {byItself
        ? "The queue goes on when the limit has ended."
        : `The queue is paused${causes[terminal.outcome] ?? ""}.`}
    </Banner>
  );
}
