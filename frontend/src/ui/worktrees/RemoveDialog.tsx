import { useEffect, useState } from "react";
import { host, messageOf } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import type { Removal } from "../../api/wire";
import { shortPath } from "../../state/paths";
import { usePage } from "../../state/store";
import { Button, closeDialog, Dialog, openDialog, Spinner, toast } from "../kit";
import { TrustDialog } from "../projects/TrustDialog";
import { deletes, Losses } from "./Losses";

interface RemoveDialogProps {
  project: string;
  path: string;
}

/** Removes a worktree, after naming all that exists only in it. */
export function RemoveDialog({ project, path }: RemoveDialogProps) {
  const target = { folder: project, branch: path, close: true };
  const homes = usePage((state) => state.homes);
  const [trusts, setTrusts] = useState(0);
  const checked = useAnswer("worktree.remove", { ...target, check: true }, trusts);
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
      const result = await host.call("worktree.remove", { ...target, accept: stamp });
      if (!result.removed) return setChanged(result);
      toast(outcome(result));
      setDone(true);
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  };

  const onTrusted = () => {
    setChanged(undefined);
    setTrusts((before) => before + 1);
  };

  const footer = (
    <>
      {busy && <Spinner label="Removing…" />}
      {removal?.untrusted && (
        <Button onClick={() => openDialog(<TrustDialog folder={path} onTrusted={onTrusted} />)}>
          Review commands…
        </Button>
      )}
      {/* Enter never agrees to a loss: once one is named, the keys are back at Cancel. */}
      <Button key={String(removal?.safe)} onClick={closeDialog} autoFocus={!removal?.safe}>
        Cancel
      </Button>
      {removal && (
        <Button
          variant={deletes(removal) ? "danger" : removal.safe ? "primary" : "plain"}
          aria-disabled={busy}
          autoFocus={removal.safe}
          onClick={() => busy || void remove(removal)}
        >
          {agreement(removal)}
        </Button>
      )}
    </>
  );
  const problem = error || checked.error || (changed && whyNot(changed, checked.data));
  return (
    <Dialog
      title={removal?.branch ? `Remove the worktree of ${removal.branch}?` : "Remove this worktree?"}
      description={shortPath(path, homes)}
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

function agreement(removal: Removal): string {
  if (deletes(removal))
    return removal.uncommitted.total + removal.ignored.total > 0
      ? "Delete these files and remove"
      : "Lose this work and remove";
  return removal.teardown ? "Remove all the same" : "Remove worktree";
}

function whyNot(now: Removal, first: Removal | undefined): string {
  const cause = now.teardown && now.teardown !== first?.teardown ? "its teardown failed" : "this list has changed";
  return `Nothing was removed, because ${cause}.`;
}

function outcome({ branch, branch_deleted, kept_on }: Removal): string {
  if (branch_deleted) return `Removed the worktree and its branch, ${branch}.`;
  if (kept_on) return `Removed the worktree. The branch ${kept_on} is kept, with its commits.`;
  return `Removed the worktree.${branch && ` The branch ${branch} is kept.`}`;
}
