import type { ReactNode } from "react";
import { host } from "../../api/link";
import type { Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { Banner, Button } from "../kit";

const causes: Record<string, string> = {
  failed: ", as the last turn failed",
  interrupted: ", as the last turn was interrupted",
  limited: ", as the agent is at its limit",
};

export function continueQueue({ id }: Terminal): Promise<unknown> {
  return host.call("queue.continue", { terminal: id });
}

/** Says why a queue waits for the person, if it does. `children` are further buttons. */
export function Paused({ terminal, children }: { terminal: Terminal; children?: ReactNode }) {
  if (!terminal.queue_paused) return null;
  const actions = (
    <>
      {children}
      <Button onClick={() => runCommand("queue.continue", terminal)}>Continue the queue</Button>
    </>
  );
  return (
    <Banner tone="warning" actions={actions}>
      The queue is paused{causes[terminal.outcome]}.
    </Banner>
  );
}
