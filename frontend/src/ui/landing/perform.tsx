// Does a deed. What is under way is kept here, so that every bar of a worktree shows it, and none starts it twice.
import { create } from "zustand";
import { host } from "../../api/link";
import type { Landed, Landing } from "../../api/wire";
import { confirm, toast, toastError } from "../kit";
import { setMessage } from "./messages";
import type { Deed } from "./steps";

/** A quick step must not let the second half of a double click take the next. */
const leastMs = 600;

/** `round` counts the deeds that have ended. */
export const useDeeds = create<{ busy: Record<string, Deed>; round: number }>(() => ({ busy: {}, round: 0 }));

async function alone(root: string, deed: Deed, work: () => Promise<unknown>): Promise<void> {
  if (useDeeds.getState().busy[root]) return;
  useDeeds.setState(({ busy }) => ({ busy: { ...busy, [root]: deed } }));
  await Promise.all([work().catch(toastError), new Promise((resolve) => setTimeout(resolve, leastMs))]);
  useDeeds.setState(({ busy, round }) => ({
    busy: Object.fromEntries(Object.entries(busy).filter(([other]) => other !== root)),
    round: round + 1,
  }));
}

export async function isCheckUntrusted(root: string): Promise<boolean> {
  const { commands } = await host.call("project.commands", { folder: root });
  return commands.some(({ role, trusted }) => role === "check" && !trusted);
}

export function askTrust(root: string, then?: () => Promise<void>): void {
  const ask = async () => {
    const { commands } = await host.call("project.commands", { folder: root });
    const texts = commands.filter(({ role }) => role === "check").map(({ text }) => text);
    if (!(await confirm({ title: "Trust this check?", preview: texts.join("\n"), action: "Trust" }))) return;
    await host.call("project.trust", { folder: root, texts });
    await then?.();
  };
  ask().catch(toastError);
}

export function runCheck(root: string): Promise<void> {
  return alone(root, "check", async () => {
    if (await isCheckUntrusted(root)) askTrust(root, () => whenFree(root).then(() => runCheck(root)));
    else await host.call("project.check", { folder: root });
  });
}

function whenFree(root: string): Promise<void> {
  return new Promise((resolve) => {
    if (!useDeeds.getState().busy[root]) return resolve();
    const stop = useDeeds.subscribe(({ busy }) => {
      if (busy[root]) return;
      stop();
      resolve();
    });
  });
}

type HostDeed = Exclude<Deed, "check" | "clean_up">;

/** `message` is that of a commit or a squash. What stops a deed is in the next Landing. */
export function perform(root: string, deed: HostDeed, landing: Landing, message: string): Promise<void> {
  return alone(root, deed, async () => {
    const { hitch, done, branch, base, pull_request } = await ask(root, deed, landing, message);
    if (hitch?.kind === "untrusted") {
      return askTrust(root, () => whenFree(root).then(() => perform(root, deed, landing, message)));
    }
    if (hitch) return;
    setMessage(root, undefined);
    if (done.includes("merge")) toast(`Landed ${branch} on ${base}.`);
    else if (deed === "pull_request" && pull_request) toast(`Opened pull request #${pull_request.number}.`);
    else if (deed === "push") toast(`Pushed ${branch} to ${landing.remote}.`);
  });
}

async function ask(root: string, deed: HostDeed, { worktree }: Landing, message: string): Promise<Landed> {
  const target = { folder: root, branch: root };
  if (deed === "commit") return host.call("worktree.commit", { ...target, message });
  if (deed === "update") return host.call("worktree.update", { ...target, message });
  if (deed === "merge" || deed === "squash") {
    return host.call("worktree.land", { ...target, message, squash: deed === "squash" });
  }
  const committed = worktree.dirty ? await host.call("worktree.commit", { ...target, message }) : undefined;
  if (committed?.hitch) return committed;
  return host.call("worktree.push", { ...target, pull_request: deed === "pull_request" });
}
