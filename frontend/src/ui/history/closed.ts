// What can be done with a closed terminal.
import { host } from "../../api/link";
import type { Closed } from "../../api/wire";
import { confirm } from "../../state/dialogs";
import { handOver, listing, selectTerminal } from "../../state/focus";

export function closedName({ id, name, agent, program }: Closed): string {
  return name || `${agent || program || "terminal"} ${id}`;
}

export function reopen({ id }: Closed): Promise<void> {
  return handOver(async () => {
    const opened = await host.call("history.reopen", { terminal: id });
    await listing(opened.id);
    selectTerminal(opened.id);
  });
}

/** Asks first, and reports whether it is gone. */
export async function forget(closed: Closed): Promise<boolean> {
  const agreed = await confirm({
    title: `Forget “${closedName(closed)}”?`,
    description: "Its output, turns and messages are deleted for good. What its agent keeps in its own folder stays.",
    action: "Forget",
    danger: true,
  });
  if (agreed) await host.call("history.forget", { terminal: closed.id });
  return agreed;
}
