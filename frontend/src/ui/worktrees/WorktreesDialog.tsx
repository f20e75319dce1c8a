import { FolderGit2, SquareTerminal, Trash2 } from "lucide-react";
import { host } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import type { Worktree } from "../../api/wire";
import { handOver, selectTerminal } from "../../state/focus";
import { baseName } from "../../state/names";
import { usePage } from "../../state/store";
import { closeDialog, Dialog, IconButton, openDialog, Spinner, toastError } from "../kit";
import { RemoveDialog } from "./RemoveDialog";

export function WorktreesDialog({ project }: { project: string }) {
  // The list is asked for again when a removal's dialog closes.
  const dialogs = usePage((state) => state.dialogs.length);
  const { data, error } = useAnswer("worktree.list", { folder: project }, dialogs);
  const remove = ({ path }: Worktree) => openDialog(<RemoveDialog {...{ project, path }} />);
  const openShell = ({ path }: Worktree) => {
    closeDialog();
    return handOver(async () => selectTerminal((await host.call("terminal.new", { cwd: path })).id));
  };
  return (
    <Dialog title={`Worktrees of ${baseName(project)}`} width={620}>
      {!data && (error ? <p role="alert">{error}</p> : <Spinner label="Asking git…" />)}
      <ul className="worktree-list">
        {data?.map((worktree) => {
          const { path, main, missing, locked } = worktree;
          const name = worktree.branch || worktree.head.slice(0, 7) || baseName(path);
          return (
            <li key={path}>
              <FolderGit2 size={16} aria-hidden />
              <div>
                <p className="truncate">
                  <b>{name}</b> <span className="muted">{remarks(worktree)}</span>
                </p>
                <p className="truncate muted" title={path}>
                  {path}
                </p>
              </div>
              <IconButton
                icon={SquareTerminal}
                label={`Open a shell in ${name}`}
                disabled={missing}
                onClick={() => void openShell(worktree).catch(toastError)}
              />
              <IconButton
                icon={Trash2}
                label={`Remove ${name}`}
                disabled={main || locked}
                onClick={() => remove(worktree)}
              />
            </li>
          );
        })}
      </ul>
    </Dialog>
  );
}

function remarks({ main, missing, locked, terminals: { length } }: Worktree): string {
  const terminals = length > 0 && (length === 1 ? "1 terminal" : `${length} terminals`);
  return [main && "main folder", missing && "its folder is gone", locked && "locked", terminals]
    .filter(Boolean)
    .join(" · ");
}
