import type { Landing } from "../../api/wire";
import { usePage, type PageState } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { usePaced } from "../../state/usePaced";
import { agentIn, statusAt } from "../../state/worktrees";
import { useDeeds } from "./perform";
import type { Deed } from "./steps";

/** All that the page hears of, and that may change a Landing. */
function signsOf(state: PageState, root: string): string {
  const status = statusAt(state, root);
  return JSON.stringify([
    status,
    agentIn(state, root)?.turn_ended_at,
    state.topics.pull_requests?.[root],
    state.topics["git.work"]?.some(({ project }) => !status || project === status.project),
    state.topics.projects,
  ]);
}

interface Followed {
  landing?: Landing;
  error?: string;
  /** The deed of this page that is under way. */
  busy?: Deed;
  /** The Landing was read after the last deed, so that its next step is not the one just taken. */
  settled: boolean;
  /** Changes whenever the worktree may have. */
  version: string;
}

/** Follows how far a worktree's work has come. */
export function useLanding(root: string): Followed {
  const busy = useDeeds(({ busy }) => busy[root]);
  const round = useDeeds(({ round }) => round);
  const version = `${round} ${usePaced(usePage((state) => signsOf(state, root)))}`;
  const answer = useAnswer("worktree.landing", { folder: root, branch: root }, version);
  const settled = !busy && String(answer.version).startsWith(`${round} `);
  return { landing: answer.data, error: answer.error, busy, settled, version };
}
