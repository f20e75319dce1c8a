import { useEffect, useState } from "react";
import { host, messageOf } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import type { Names, Removal } from "../../api/wire";
import { Button, closeDialog, Dialog, Spinner, toast } from "../kit";

interface RemoveDialogProps {
  project: string;
  path: string;
}

/** Removes a worktree, after naming all that exists only in it. */
export function RemoveDialog({ project, path }: RemoveDialogProps) {
  const target = { folder: project, branch: path };
  const checked = useAnswer("worktree.remove", { ...target, check: true });
  const [changed, setChanged] = useState<Removal>();
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const [done, setDone] = useState(false);
  // In an effect, which never runs if the person has closed this dialog and opened another.
  useEffect(() => void (done && closeDialog()), [done]);
  const removal = changed ?? checked.data;

  const remove = async ({ stamp }: Removal) => {
    setBusy(true);
    setError("");
    try {
      const result = await host.call("worktree.remove", { ...target, accept: stamp, close: true });
      if (!result.removed) return setChanged(result);
      const kept = result.branch && !result.branch_deleted ? ` The branch ${result.branch} is kept.` : "";
      toast(`Removed the worktree.${kept}`);
      setDone(true);
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  };

  const deletes = removal && removal.uncommitted.total + removal.ignored.total > 0;
  const footer = (
    <>
      {busy && <Spinner label="Removing…" />}
      <Button onClick={closeDialog} autoFocus>
        Cancel
      </Button>
      <Button variant="danger" disabled={!removal || busy} onClick={() => removal && void remove(removal)}>
        {deletes ? "Delete these files and remove" : "Remove worktree"}
      </Button>
    </>
  );
  const problem = error || checked.error || (changed && "Nothing was removed, because this list has changed.");
  return (
    <Dialog
      title={removal?.branch ? `Remove the worktree of ${removal.branch}?` : "Remove this worktree?"}
      description={path}
      width={560}
      footer={footer}
    >
      {problem && (
        <p className="worktree-problem" role="alert">
          {problem}
        </p>
      )}
      {removal ? <Losses removal={removal} /> : !problem && <Spinner label="Looking for work that would be lost…" />}
    </Dialog>
  );
}

function Losses({ removal }: { removal: Removal }) {
  const { uncommitted, unmerged, ignored, running, branch, base } = removal;
  const safe = uncommitted.total + unmerged.total + ignored.total === 0;
  return (
    <>
      {safe && <p>Nothing would be lost: it has no uncommitted files, unmerged commits or ignored files.</p>}
      <Loss title="Uncommitted files" fate="deleted for good" list={uncommitted} />
      <Loss title="Ignored files" fate="deleted for good" list={ignored} />
      <Loss
        title={`Commits not in ${base || "another branch"}`}
        fate={branch ? "kept on the branch" : "lost, as no branch has them"}
        list={unmerged}
      />
      <Loss title="Terminals running there" fate="closed" list={running} />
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
          <li key={i}>{name}</li>
        ))}
        {list.total > list.names.length && <li className="muted">and {list.total - list.names.length} more</li>}
      </ul>
    </div>
  );
}
