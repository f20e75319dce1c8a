// The commit messages that the person has written and not yet used. They are kept in the layout, and so by the host.
import { create } from "zustand";
import type { Landing } from "../../api/wire";
import { arrange } from "../../state/arrange";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { agentIn } from "../../state/worktrees";
import { subjectOf } from "./subject";

const restMs = 400;
const maxKept = 20;

/** What is being typed, until the keys have rested. Undefined stands for the suggested message. */
const useTyped = create<{ typed: Record<string, string | undefined> }>(() => ({ typed: {} }));
let resting: ReturnType<typeof setTimeout> | undefined;

function store(): void {
  const { typed } = useTyped.getState();
  arrange((layout) => {
    const others = Object.entries(layout.messages ?? {}).filter(([root]) => !(root in typed));
    const written = Object.entries(typed).filter((entry): entry is [string, string] => entry[1] !== undefined);
    return { ...layout, messages: Object.fromEntries([...others, ...written].slice(-maxKept)) };
  });
  useTyped.setState({ typed: {} });
}

export function setMessage(root: string, text: string | undefined): void {
  const { typed } = useTyped.getState();
  if (text === undefined && !(root in typed) && usePage.getState().layout.messages?.[root] === undefined) return;
  useTyped.setState({ typed: { ...typed, [root]: text } });
  clearTimeout(resting);
  resting = setTimeout(store, restMs);
}

/** The message of a commit for which the person has written none. */
export function useSuggestion(root: string, landing: Landing | undefined): string {
  const terminal = usePage((state) => agentIn(state, root)?.id);
  const hasWorked = usePage((state) => !!agentIn(state, root)?.turn_ended_at);
  const turns = useAnswer("turn.list", terminal ? { terminal } : null, hasWorked).data ?? [];
  if (!landing) return "";
  return (
    subjectOf(
      landing.worktree.branch,
      turns.map(({ prompt }) => prompt),
    ) ?? landing.message
  );
}

export function useMessage(root: string): string | undefined {
  const typed = useTyped((state) => state.typed);
  const stored = usePage(({ layout }) => layout.messages?.[root]);
  return root in typed ? typed[root] : stored;
}
