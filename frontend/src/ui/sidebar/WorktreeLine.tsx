import { ChevronDown, ChevronRight } from "lucide-react";
import { foldWorktree } from "../../commands/tabs";
import { nameOf } from "../../state/names";
import { byNeed } from "../../state/need";
import { usePage } from "../../state/store";
import { StateIcon, stateInFull, stateOf } from "../kit";
import { PullRequestLink } from "../landing/marks";
import { RunCommands } from "../projects/RunCommands";
import { Boundary } from "../shell/Boundary";

interface WorktreeLineProps {
  root: string;
  /** The ids of the terminals in its other tabs. */
  others: string[];
  folded: boolean;
}

/** The last line of a worktree's row: its other terminals, its pull request, and its run commands. */
export function WorktreeLine({ root, others, folded, tabIndex }: WorktreeLineProps & { tabIndex: number }) {
  // A run command has its own button here.
  const hasMore = usePage(({ terminals }) => others.some((id) => !folded || terminals.get(id)?.duty?.role !== "run"));
  return (
    <div className="row-worktree">
      {hasMore && <Fold root={root} others={others} folded={folded} />}
      <Boundary>
        <PullRequestLink root={root} tabIndex={tabIndex} />
        <RunCommands root={root} tabIndex={tabIndex} />
      </Boundary>
    </div>
  );
}

const quiet = ["idle", "exited", "stopped"];

function Fold({ root, others, folded }: WorktreeLineProps) {
  const urgent = usePage(({ terminals }) => {
    const [first] = folded ? byNeed(others.flatMap((id) => terminals.get(id) ?? [])) : [];
    return first && !quiet.includes(stateOf(first)) ? first : undefined;
  });
  const state = urgent && stateOf(urgent);
  const words = urgent && `${nameOf(urgent)}: ${stateInFull(urgent)}`;
  const Chevron = folded ? ChevronRight : ChevronDown;
  return (
    <button
      type="button"
      className="row-fold"
      data-stop
      tabIndex={-1}
      aria-expanded={!folded}
      title={words}
      onClick={() => foldWorktree(root, !folded)}
      onKeyDown={({ key }) => (key === "ArrowLeft" || key === "ArrowRight") && foldWorktree(root, key === "ArrowLeft")}
    >
      <Chevron size={12} aria-hidden />
      {others.length} more
      <span className="sr-only"> in this worktree{urgent && `, ${nameOf(urgent)}: `}</span>
      {state && <StateIcon state={state} />}
      {state && (
        <span className={state === "running" ? "sr-only" : `truncate state-${state}`}>
          {urgent.duty && <span aria-hidden>{urgent.duty.name ?? urgent.duty.role} </span>}
          {state}
        </span>
      )}
    </button>
  );
}
