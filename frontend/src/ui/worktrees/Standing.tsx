import { GitMerge } from "lucide-react";
import type { Worktree } from "../../api/wire";
import { baseName } from "../../state/paths";
import { counted, Exact } from "../kit";

const mostNamed = 3;

/** How a worktree stands to its base, in a few words. */
export function Standing({ worktree }: { worktree: Worktree }) {
  const { main, missing, locked, terminals, base, ahead, behind, merged, dirty } = worktree;
  const distance = [ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`].filter(Boolean).join(", ");
  const words = [
    main && "main folder",
    !merged && distance && `${distance}${behind > 0 ? "" : " of"} ${base}`,
    !main && !merged && !distance && !dirty && "no work yet",
    dirty && "uncommitted changes",
    missing && "its folder is gone",
    locked && "locked",
    terminals.length > 0 && counted(terminals.length, "terminal"),
  ].filter(Boolean);
  return (
    <>
      {merged && (
        <span className="worktree-merged">
          <GitMerge size={13} aria-hidden />
          Merged
        </span>
      )}
      <span className="muted">{words.join(" · ")}</span>
    </>
  );
}

/** What a worktree's work would conflict with, and where. */
export function Collisions({ worktree: { base, conflicts, clashes } }: { worktree: Worktree }) {
  const rest = clashes.slice(mostNamed);
  const nameOf = ({ branch, path }: { branch: string; path: string }) => branch || baseName(path);
  return (
    <>
      {conflicts.length > 0 && <Collision what={`Conflicts with ${base}`} files={conflicts} />}
      {clashes.slice(0, mostNamed).map((clash) => (
        <Collision key={clash.path} what={`Clashes with ${nameOf(clash)}`} files={clash.files} />
      ))}
      {rest.length > 0 && (
        <Collision
          what={`Clashes with ${rest.map(nameOf).join(", ")}`}
          files={[...new Set(rest.flatMap(({ files }) => files))]}
        />
      )}
    </>
  );
}

function Collision({ what, files }: { what: string; files: string[] }) {
  const more = files.length > mostNamed ? ` and ${files.length - mostNamed} more` : "";
  return (
    <p className="worktree-remark" title={more ? files.join("\n") : undefined}>
      <span>{what}</span> in <Exact text={files.slice(0, mostNamed).join(", ")} />
      {more}
    </p>
  );
}
