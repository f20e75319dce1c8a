import { FolderGit2, SquareTerminal, Trash2 } from "lucide-react";
import { useState } from "react";
import { host } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import type { Tidied, Worktree } from "../../api/wire";
import { handOver, selectTerminal } from "../../state/focus";
import { baseName, folderName, shortPath } from "../../state/paths";
import { usePage } from "../../state/store";
import {
  Button,
  closeDialog,
  counted,
  Dialog,
  Exact,
  IconButton,
  openDialog,
  Spinner,
  toast,
  toastError,
} from "../kit";
import { runningIn } from "../projects/duties";
import { RemoveDialog } from "./RemoveDialog";
import { Collisions, Standing } from "./Standing";

/** Changes when the list may have: a dialog above it has closed, or a worktree's standing has moved. */
function useVersion(project: string): string {
  return usePage(({ dialogs, topics }) =>
    JSON.stringify([
      dialogs.length,
      Object.values(topics.git ?? {})
        .filter((status) => status.project === project)
        .map(({ root, ahead, behind, dirty, merged, conflicts, clashes }) => [
          root,
          ahead,
          behind,
          dirty,
          merged,
          conflicts,
          clashes,
        ]),
    ]),
  );
}

export function WorktreesDialog({ project }: { project: string }) {
  const [tidied, setTidied] = useState<Tidied[]>([]);
  const [rounds, setRounds] = useState(0);
  const [busy, setBusy] = useState(false);
  const { data, error } = useAnswer("worktree.list", { folder: project }, useVersion(project) + rounds);
  const runs = usePage((state) =>
    [...new Set(data?.flatMap(({ merged, path }) => (merged ? runningIn(state, path) : [])))].join(", "),
  );
  const hint = `One that is busy, or has anything to lose, stays.${runs && ` Run commands stop with their worktree: ${runs}.`}`;

  const removeMerged = async () => {
    setBusy(true);
    try {
      const all = await host.call("worktree.prune", { folder: project });
      const removed = all.filter((one) => one.removed).length;
      setTidied(all);
      const kept = all.filter((one) => one.merged && !one.removed).length;
      const outcome = removed > 0 ? `Removed ${counted(removed, "merged worktree")}.` : "No worktree was removed.";
      toast(removed > 0 && kept > 0 ? `${outcome} Kept ${kept}.` : outcome);
    } catch (failure) {
      toastError(failure);
    } finally {
      setBusy(false);
      setRounds((before) => before + 1);
    }
  };

  const footer = data?.some(({ merged }) => merged) && (
    <>
      <span className="worktree-hint muted">{busy ? <Spinner label="Removing…" /> : hint}</span>
      <Button aria-disabled={busy} onClick={() => busy || void removeMerged()}>
        Remove all merged
      </Button>
    </>
  );
  return (
    <Dialog title={`Worktrees of ${folderName(project)}`} width={620} footer={footer}>
      {!data && (error ? <p role="alert">{error}</p> : <Spinner label="Asking git…" />)}
      <ul className="worktree-list">
        {data?.map((worktree) => (
          <Row
            key={worktree.path}
            {...{ project, worktree }}
            kept={tidied.find(({ path, merged }) => merged && path === worktree.path)?.skipped}
          />
        ))}
      </ul>
    </Dialog>
  );
}

function Row({ project, worktree, kept }: { project: string; worktree: Worktree; kept?: string }) {
  const { path, main, missing, locked } = worktree;
  const name = worktree.branch || worktree.head.slice(0, 7) || baseName(path);
  const homes = usePage((state) => state.homes);
  const openShell = () => {
    closeDialog();
    return handOver(async () => selectTerminal((await host.call("terminal.new", { cwd: path })).id));
  };
  return (
    <li>
      <FolderGit2 size={16} aria-hidden />
      <div>
        <p className="worktree-heading">
          <b className="truncate">{name}</b>
          <Standing worktree={worktree} />
        </p>
        <p className="worktree-path truncate muted" title={path}>
          {shortPath(path, homes)}
        </p>
        <Collisions worktree={worktree} />
        {kept && (
          <p className="worktree-remark" role="status">
            <span>Kept,</span> as <Exact text={kept} />
          </p>
        )}
      </div>
      <IconButton
        icon={SquareTerminal}
        label={`Open a shell in ${name}`}
        disabled={missing}
        onClick={() => void openShell().catch(toastError)}
      />
      <IconButton
        icon={Trash2}
        label={`Remove ${name}`}
        disabled={main || locked}
        onClick={() => openDialog(<RemoveDialog {...{ project, path }} />)}
      />
    </li>
  );
}
