import { FolderGit2, SquareTerminal, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/call";
import { useAnswer } from "../../api/useAnswer";
import type { Worktree } from "../../api/wire";
import { selectTerminal } from "../../state/actions";
import { baseName } from "../../state/names";
import { closeDialog, Dialog, IconButton, openDialog, Spinner, toastError } from "../kit";
import { RemoveDialog } from "./RemoveDialog";

export function WorktreesDialog({ project }: { project: string }) {
  const [removals, setRemovals] = useState(0);
  const { data, error } = useAnswer("worktree.list", { folder: project }, removals);
  const remove = ({ path }: Worktree) =>
    openDialog(<RemoveDialog {...{ project, path }} />, () => setRemovals((n) => n + 1));
  const openShell = async ({ path }: Worktree) => {
    closeDialog();
    selectTerminal((await call("terminal.new", { cwd: path })).id);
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
