// What can be done with a closed terminal.
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Closed } from "../../api/wire";
import { confirm } from "../../state/dialogs";
import { handOver, listing, selectTerminal } from "../../state/focus";
import { baseName } from "../../state/paths";

export function closedName({ id, name, profile, agent, program }: Closed): string {
  return name || `${profile || agent || program || "terminal"} ${id}`;
}

/** What its name does not say: its agent, its project, and the worktree or folder that it was in. */
export function closedPlace({ name, profile, agent, project, cwd }: Closed): string {
  return [...new Set([name && (profile || agent), baseName(project), baseName(cwd), machineOf(cwd)])]
    .filter(Boolean)
    .join(" · ");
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
