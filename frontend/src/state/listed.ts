// Which terminals the sidebar has a row for, while projects and worktrees are folded.
import type { Terminal } from "../api/wire";
import { inOrder, type Group } from "../layout/groups";
import { terminalsOf } from "../layout/layout";
import type { PageState } from "./store";

/** It asks something, or it is an agent whose turn has ended unseen. */
function needsPerson(terminal: Terminal | undefined): boolean {
  if (!terminal) return false;
  return terminal.state === "waiting" || (terminal.agent !== "" && (terminal.state === "done" || !!terminal.unseen));
}

/** Whatever is folded, the terminal that is in use stays listed. */
export function listedIn(group: Group, { selected, renaming, terminals }: PageState): string[] {
  const inUse = (id: string) => id === selected || id === renaming;
  if (group.collapsed) return inOrder([group]).filter(inUse);
  return group.stacks.flatMap(({ folded, tabs }) =>
    tabs.flatMap(({ root }, i) =>
      terminalsOf(root).filter((id) => !folded || i === 0 || inUse(id) || needsPerson(terminals.get(id))),
    ),
  );
}
