import { useEffect, useState } from "react";
import { host, messageOf } from "../../api/link";
import type { Removal } from "../../api/wire";
import { closeScreen, selectTerminal } from "../../state/focus";
import { baseName } from "../../state/paths";
import { usePage } from "../../state/store";
import { agentIn } from "../../state/worktrees";
import { Button, Clipped, closeDialog, counted, Dialog, Spinner, toast } from "../kit";
import { deletes, Losses } from "../worktrees/Losses";

interface Rest {
  root: string;
  removal?: Removal;
  problem?: string;
}

interface RemoveRestProps {
  kept: string;
  roots: string[];
  description: string;
}

async function look(kept: string, root: string): Promise<Rest> {
  try {
    return {
      root,
      removal: await host.call("worktree.remove", { folder: kept, branch: root, check: true, close: true }),
    };
  } catch (error) {
    return { root, problem: messageOf(error) };
  }
}

/** Removes only while what would be lost is what was shown. It returns one that stays. */
async function remove(kept: string, rest: Rest): Promise<Rest | undefined> {
  const { root } = rest;
  try {
    const request = { folder: kept, branch: root, accept: rest.removal?.stamp, close: true };
    const removal = await host.call("worktree.remove", request);
    return removal.removed
      ? undefined
      : { root, removal, problem: "It was not removed, because this list has changed." };
  } catch (error) {
    return { ...rest, problem: messageOf(error) };
  }
}

/** Names what each of the other attempts would lose, and asks once. */
export function RemoveRest({ kept, roots, description }: RemoveRestProps) {
  const [rest, setRest] = useState<Rest[]>();
  const [spared, setSpared] = useState<string[]>([]);
  const [busy, setBusy] = useState(false);
  const [done, setDone] = useState(false);
  useEffect(() => void Promise.all(roots.map((root) => look(kept, root))).then(setRest), [kept, roots]);
  // In an effect, which never runs if the person has closed this dialog and opened another.
  useEffect(() => {
    if (!done) return;
    closeDialog();
    const agent = agentIn(usePage.getState(), kept);
    if (agent) selectTerminal(agent.id);
    else closeScreen();
  }, [done, kept]);

  const going = rest?.filter(({ root, removal }) => removal && !spared.includes(root)) ?? [];
  const removeAll = async () => {
    setBusy(true);
    const staying: Rest[] = [];
    for (const one of going) {
      const stays = await remove(kept, one);
      if (stays) staying.push(stays);
    }
    const gone = going.length - staying.length;
    const stayed = staying.length > 0 ? ` ${staying.length} could not be.` : "";
    toast(`Removed ${counted(gone, "attempt")}.${stayed}`);
    if (staying.length === 0) return setDone(true);
    setRest(staying);
    setBusy(false);
  };

  const loses = going.some(({ removal }) => removal && deletes(removal));
  const footer = (
    <>
      {busy && <Spinner label="Removing…" />}
      <Button onClick={closeDialog} autoFocus>
        {busy ? "Hide" : "Leave them"}
      </Button>
      <Button
        variant={loses ? "danger" : "primary"}
        disabled={busy || going.length === 0}
        onClick={() => void removeAll()}
      >
        {loses ? "Delete this work and remove" : "Remove"} {rest && counted(going.length, "attempt")}
      </Button>
    </>
  );
  return (
    <Dialog title="Remove the other attempts?" description={description} width={620} footer={footer}>
      {!rest && <Spinner label="Looking for work that would be lost…" />}
      {rest?.map(({ root, removal, problem }) => {
        const name = removal?.branch || baseName(root);
        const goes = !!removal && !spared.includes(root);
        return (
          <section key={root} className="attempt-rest" aria-label={name}>
            <label className="strong">
              <input
                type="checkbox"
                disabled={busy || !removal}
                checked={goes}
                onChange={() => setSpared(goes ? [...spared, root] : spared.filter((other) => other !== root))}
              />
              <Clipped text={name} />
            </label>
            {problem && (
              <p className="state-failed" role="alert">
                {problem}
              </p>
            )}
            {goes && <Losses removal={removal} />}
          </section>
        );
      })}
    </Dialog>
  );
}
