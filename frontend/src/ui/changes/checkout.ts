// What the page knows of a checkout through the terminals that are in it.
import { host } from "../../api/link";
import type { Terminal, Turn } from "../../api/wire";
import { below } from "../../state/paths";
import { listTerminals, usePage, type PageState } from "../../state/store";

/** A terminal's checkout, or its folder if it is in none that is known. */
export function folderOf(terminal: Terminal, state: PageState = usePage.getState()): string {
  const { id, worktree, project, cwd } = terminal;
  // A new host has not asked git yet, and a review that began again would lose the keys in mid-comment.
  const known = state.topics.git?.[id]?.root;
  return known ?? [worktree, project].find((root = "") => below(root, cwd) !== undefined) ?? cwd;
}

/** Unlike those below a folder, these leave out a worktree that lies inside it. */
export function terminalsOfCheckout(folder: string, state: PageState = usePage.getState()): Terminal[] {
  return listTerminals(state).filter((terminal) => folderOf(terminal, state) === folder);
}

/** Whose turn is "the last": the selected terminal's if it has had one, and else the checkout's newest. */
export function lastToWork(folder: string, state: PageState = usePage.getState()): Terminal | undefined {
  const isInTurn = ({ state, of_command }: Terminal) => !of_command && (state === "working" || state === "waiting");
  const timeOf = (terminal: Terminal) =>
    isInTurn(terminal) ? Number.MAX_VALUE : Date.parse(terminal.turn_ended_at ?? "") || 0;
  const workers = terminalsOfCheckout(folder, state).filter((terminal) => timeOf(terminal) > 0);
  return workers.find(({ id }) => id === state.selected) ?? workers.sort((a, b) => timeOf(b) - timeOf(a))[0];
}

/** The turns that were taken in a checkout, the last first. */
export async function turnsIn(folder: string): Promise<Turn[]> {
  const lists = await Promise.all(
    terminalsOfCheckout(folder).map(({ id }) => host.call("turn.list", { terminal: id })),
  );
  return lists
    .flat()
    .filter(({ checkpoint }) => (checkpoint.root ?? folder) === folder)
    .sort((a, b) => Date.parse(b.began_at) - Date.parse(a.began_at));
}
