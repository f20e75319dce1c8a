// Undo, discard and restore. None asks first, unless it would delete what cannot be brought back.
import { host } from "../../api/link";
import type { Changes, FileChange, Names, Terminal, Turn, Undo, Undone } from "../../api/wire";
import { Button, closeDialog, confirm, counted, Dialog, formatMoment, openDialog, toast, toastError } from "../kit";
import { pick } from "../palette/Palette";
import { folderOf, lastToWork, turnsIn } from "./checkout";
import { showPath, titleOf } from "./words";

const restoreMs = 12_000;

interface Reversal {
  /** The same one is not begun while it is under way. */
  name: string;
  /** As on its button. */
  verb: "Undo" | "Discard" | "Restore";
  attempt: (accept?: string) => Promise<Undone>;
  done: (files: string) => string;
}

const underWay = new Set<string>();

async function reverse({ name, verb, attempt, done }: Reversal): Promise<void> {
  if (underWay.has(name)) return;
  underWay.add(name);
  try {
    let result = await attempt();
    while (result.conflicts.total === 0 && result.unheld.total > 0) {
      const agreed = await confirm({
        title: `${verb}, and lose ${counted(result.unheld.total, "file")}?`,
        description:
          "These would be deleted or overwritten. No checkpoint can hold them, so they could not be restored.",
        preview: listed(result.unheld),
        action: `${verb} anyway`,
        danger: true,
      });
      if (!agreed) return;
      result = await attempt(result.stamp);
    }
    if (result.conflicts.total > 0) return openDialog(<Conflicts verb={verb} files={result.conflicts} />);
    const { id, files, left_alone: alone = [] } = result;
    const said =
      files.total > 0 ? done(counted(files.total, "file")) : `There was nothing left to ${verb.toLowerCase()}.`;
    const stay = listed({ names: alone.slice(0, 3).map(({ path }) => path), total: alone.length }, ", ");
    const action = id && verb !== "Restore" ? { label: "Restore", run: () => void restore(id) } : undefined;
    toast(stay ? `${said} Left alone, as no checkpoint holds them: ${stay}` : said, {
      key: "undo",
      action,
      ms: action || stay ? restoreMs : undefined,
    });
  } catch (error) {
    toastError(error);
  } finally {
    underWay.delete(name);
  }
}

function listed({ names, total }: Names, between = "\n"): string {
  return [...names.map(showPath), ...(total > names.length ? [`and ${total - names.length} more`] : [])].join(between);
}

function Conflicts({ verb, files }: { verb: Reversal["verb"]; files: Names }) {
  const close = (
    <Button variant="primary" autoFocus onClick={closeDialog}>
      OK
    </Button>
  );
  return (
    <Dialog
      title="Later changes are in the way"
      description={`Nothing was changed. To ${verb.toLowerCase()} this, first undo or discard what was done since in ${files.total === 1 ? "this file" : "these files"}:`}
      footer={close}
    >
      <pre className="dialog-preview">{listed(files)}</pre>
    </Dialog>
  );
}

export function undoTurn({ id }: Turn): Promise<void> {
  return reverse({
    name: `turn ${id}`,
    verb: "Undo",
    attempt: (accept) => host.call("turn.undo", { id, accept }),
    done: (files) => `Undid the turn's changes to ${files}.`,
  });
}

/** `hunk` counts those of the host's diff from 1. Without it, all of the file's changes go. */
export function discard({ root: folder, from, to }: Changes, { path, old_path }: FileChange, hunk?: number) {
  return reverse({
    name: `${folder} ${path} ${hunk}`,
    verb: "Discard",
    attempt: (accept) => host.call("changes.discard", { folder, from, to, path, old_path, hunk, accept }),
    done: () => `Discarded ${hunk ? "a hunk of" : "the changes to"} ${showPath(path)}.`,
  });
}

export function restore(id: string): Promise<void> {
  return reverse({
    name: `undo ${id}`,
    verb: "Restore",
    attempt: (accept) => host.call("undo.restore", { id, accept }),
    done: (files) => `Restored ${files}.`,
  });
}

export async function undoLastTurn(terminal: Terminal): Promise<void> {
  const { id } = lastToWork(folderOf(terminal)) ?? terminal;
  const [turn] = await host.call("turn.list", { terminal: id, limit: 1 });
  if (!turn) throw new Error("No agent has taken a turn here yet.");
  const { undone_by } = turn.checkpoint;
  if (!undone_by) return undoTurn(turn);
  toast("The last turn is undone already.", {
    key: "undo",
    action: { label: "Restore", run: () => void restore(undone_by) },
    ms: restoreMs,
  });
}

/** Lists what was undone or discarded in a checkout, and restores the one that is picked. */
export async function pickRestore(folder: string): Promise<void> {
  const [undos, turns] = await Promise.all([host.call("undo.list", { folder }), turnsIn(folder)]);
  if (undos.length === 0) return void toast("Nothing has been undone or discarded here.");
  const labelOf = ({ turn, path, hunk }: Undo) => {
    if (path) return hunk ? `A hunk of ${showPath(path)}` : showPath(path);
    const undone = turns.find(({ id }) => id === turn);
    return undone ? titleOf(undone) : "A turn";
  };
  const choices = undos.map((undo) => ({
    id: undo.id,
    label: labelOf(undo),
    detail: `${undo.path ? "discarded" : `${counted(undo.files, "file")} undone`} ${formatMoment(undo.at)}`,
    choose: () => void restore(undo.id),
  }));
  pick("Restore what was undone or discarded", choices);
}
