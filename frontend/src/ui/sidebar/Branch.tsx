import { ArrowDown, ArrowUp, FolderGit2, GitBranch, GitCompareArrows, TriangleAlert } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import type { GitStatus, Terminal } from "../../api/wire";
import { baseName } from "../../state/paths";
import { usePage } from "../../state/store";
import { Counts } from "../changes/Counts";
import { Clipped, counted } from "../kit";

/** A terminal's branch. A worktree's line is there before git has answered, so that no row moves when it does. */
export function Branch({ terminal, worktree }: { terminal: Terminal; worktree: string }) {
  const git = usePage(useShallow((state) => state.topics.git?.[terminal.id]));
  const linked = worktree !== "" || git?.linked;
  // The main checkout is the unremarkable one, and makes room for a limit or a queue.
  if (!linked && (!git || terminal.queued || terminal.limited_until)) return null;
  const Icon = linked ? FolderGit2 : GitBranch;
  return (
    <span className={linked ? "branch branch-linked" : "branch"}>
      <Icon size={11} role="img" aria-label={linked ? "worktree" : "branch"} />
      <Clipped text={git?.branch ?? baseName(worktree)} />
      {git?.linked && <Standing {...git} />}
      {git && !(git.merged && !git.dirty) && <Counts added={git.added} removed={git.removed} />}
    </span>
  );
}

/** How a worktree stands with its base, in words. */
export function standingOf({ merged, ahead, behind, dirty }: GitStatus): string[] {
  const distance = [ahead > 0 && `${counted(ahead, "commit")} ahead`, behind > 0 && `${behind} behind`];
  return [...(merged ? ["merged"] : distance), dirty && "uncommitted changes"].filter(
    (fact) => typeof fact === "string",
  );
}

function Standing(git: GitStatus) {
  const { merged, ahead, behind, dirty, conflicts, clashes } = git;
  const words = standingOf(git);
  if (conflicts > 0) words.push("conflicts with its base");
  if (clashes > 0) words.push(`clashes with ${counted(clashes, "other worktree")}`);
  if (words.length === 0) return null;
  return (
    <span className="standing" role="img" aria-label={words.join(", ")}>
      {dirty && <span className="standing-dirty" />}
      {merged && <span className="standing-merged">merged</span>}
      {!merged && ahead > 0 && (
        <span>
          <ArrowUp size={10} />
          {ahead}
        </span>
      )}
      {!merged && behind > 0 && (
        <span>
          <ArrowDown size={10} />
          {behind}
        </span>
      )}
      {conflicts > 0 && <TriangleAlert size={11} className="state-waiting" />}
      {clashes > 0 && <GitCompareArrows size={11} />}
    </span>
  );
}
