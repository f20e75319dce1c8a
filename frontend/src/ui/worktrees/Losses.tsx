import { GitMerge } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import type { Names, Removal } from "../../api/wire";
import { usePage } from "../../state/store";
import { counted, Exact } from "../kit";
import { runningIn } from "../projects/duties";
import "./worktrees.css";

/** Whether anything would be gone for good. */
export function deletes({ uncommitted, ignored, stashed, stranded, comments, unmerged, branch }: Removal): boolean {
  const lost = [uncommitted, ignored, stashed, stranded, comments, ...(branch ? [] : [unmerged])];
  return lost.some(({ total }) => total > 0);
}

/** All that a removal names. */
export function Losses({ removal }: { removal: Removal }) {
  const { branch, base, merged, safe, running, ended, teardown } = removal;
  const terminals = running.total + ended.total;
  // The host does not count these, as they are of no use without the worktree.
  const runs = usePage(useShallow((state) => runningIn(state, removal.path)));
  return (
    <>
      {merged && (
        <p>
          <span className="worktree-merged">
            <GitMerge size={14} aria-hidden />
            Merged{base && ` into ${base}`}.
          </span>
          {safe && " Nothing would be lost."}
        </p>
      )}
      {safe && !merged && <p>Nothing would be lost: it has no work of its own.</p>}
      {safe && terminals > 0 && <p className="muted">{counted(terminals, "idle terminal")} will go to the history.</p>}
      {!safe && (
        <>
          <Loss title="Uncommitted files" fate="deleted for good" list={removal.uncommitted} />
          <Loss title="Ignored files" fate="deleted for good" list={removal.ignored} />
          <Loss title="Edits that a rebase or a merge set aside" fate="lost" list={removal.stashed} />
          <Loss title="Commits on no branch" fate="lost" list={removal.stranded} />
          <Loss
            title={`Commits not in ${(branch && base) || "any branch"}`}
            fate={branch ? `kept on ${branch}` : "lost"}
            list={removal.unmerged}
          />
          <Loss title="Worktrees inside it" fate="removed too" list={removal.nested} />
          <Loss title="Comments not yet sent" fate="deleted" list={removal.comments} />
          <Loss title="Terminals running there" fate="closed" list={running} />
          <Loss title="Agents that have exited there" fate="closed, with no folder to resume in" list={ended} />
        </>
      )}
      <Loss title="Run commands" fate="stopped" list={{ names: runs, total: runs.length }} />
      {teardown && (
        <div className="worktree-loss">
          <h3>
            Its teardown is not done<span className="muted">, so its services may keep running</span>
          </h3>
          <pre className="mono" role="group" aria-label="Teardown" tabIndex={0}>
            <Exact text={teardown} />
          </pre>
        </div>
      )}
    </>
  );
}

function Loss({ title, fate, list }: { title: string; fate: string; list: Names }) {
  if (list.total === 0) return null;
  return (
    <div className="worktree-loss">
      <h3>
        {title} <span className="muted">will be {fate}</span>
      </h3>
      <ul className="mono" aria-label={title} tabIndex={0}>
        {list.names.map((name, i) => (
          <li key={i}>
            <Exact text={name} />
          </li>
        ))}
        {list.total > list.names.length && <li className="muted">and {list.total - list.names.length} more</li>}
      </ul>
    </div>
  );
}
