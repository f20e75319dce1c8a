// Does a deed. What is under way is kept here, so that every bar of a worktree shows it, and none starts it twice.
import { create } from "zustand";
import { ApiError, host } from "../../api/link";
import type { Hitch, Landed, Landing } from "../../api/wire";
import { openDialog, toast, toastError } from "../kit";
import { TrustDialog } from "../projects/TrustDialog";
import { setMessage } from "./messages";
import type { Deed, Way } from "./steps";

/** A quick step must not let the second half of a double click take the next. */
const leastMs = 600;

/** Each check holds one of the six connections that a browser makes to a host. */
const maxChecks = 3;

interface Deeds {
  busy: Record<string, Deed>;
  /** The way that was chosen for a worktree, until that has come to its end. */
  ways: Record<string, Way | undefined>;
  /** Counts the deeds that have ended. */
  round: number;
}

export const useDeeds = create<Deeds>(() => ({ busy: {}, ways: {}, round: 0 }));

export function chooseWay(root: string, way: Way | undefined): void {
  useDeeds.setState(({ ways }) => ({ ways: { ...ways, [root]: way } }));
}

function tellFailure(error: unknown): void {
  if (!(error instanceof ApiError) || error.code !== "unavailable") return toastError(error);
  toast("The host went away, so that step may not have finished. Nothing is lost: the button shows what is left.", {
    tone: "error",
  });
}

async function alone(root: string, deed: Deed, work: () => Promise<unknown>): Promise<void> {
  if (useDeeds.getState().busy[root]) return;
  useDeeds.setState(({ busy }) => ({ busy: { ...busy, [root]: deed } }));
  await Promise.all([work().catch(tellFailure), new Promise((resolve) => setTimeout(resolve, leastMs))]);
  useDeeds.setState(({ busy, round }) => ({
    busy: Object.fromEntries(Object.entries(busy).filter(([other]) => other !== root)),
    round: round + 1,
  }));
}

async function isCheckUntrusted(root: string): Promise<boolean> {
  const { commands } = await host.call("project.file", { folder: root });
  return commands.some(({ role, trusted }) => role === "check" && !trusted);
}

export function askTrust(root: string, then?: () => Promise<void>): void {
  openDialog(<TrustDialog folder={root} action={then && "Trust and go on"} onTrusted={then && (() => void then())} />);
}

export function runCheck(root: string): Promise<void> {
  return alone(root, "check", async () => {
    if (await isCheckUntrusted(root)) askTrust(root, () => whenFree(root).then(() => runCheck(root)));
    else await host.call("project.check", { folder: root });
  });
}

/** Runs each check that is trusted, and asks about the first that is not. */
export async function runChecks(roots: string[]): Promise<void> {
  const untrusted = await Promise.all(roots.map((root) => isCheckUntrusted(root).catch(() => false)));
  const rest = roots.filter((_, i) => untrusted[i]);
  if (rest[0]) askTrust(rest[0], () => runChecks(rest));
  const waiting = roots.filter((root) => !rest.includes(root));
  const lane = async () => {
    while (waiting.length > 0) await runCheck(waiting.shift()!);
  };
  await Promise.all(Array.from({ length: maxChecks }, lane));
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
    if (deed === "squash" ? done.includes("merge") : done.includes("commit")) setMessage(root, undefined);
    if (hitch?.kind === "untrusted") {
      return askTrust(root, () => whenFree(root).then(() => perform(root, deed, landing, message)));
    }
    if (hitch) return tell(root, branch, hitch);
    if (deed === useDeeds.getState().ways[root]) chooseWay(root, undefined);
    if (done.includes("merge")) toast(`Landed ${branch} on ${base}.`);
    else if (deed === "pull_request" && pull_request) toast(`Opened pull request #${pull_request.number}.`);
    else if (deed === "push") toast(`Pushed ${branch} to ${landing.remote}.`);
  });
}

/** Says what stopped a deed, unless a bar will: the host keeps no hitch that passes by itself, and the bar may be closed. */
async function tell(root: string, branch: string, { message }: Hitch): Promise<void> {
  const { hitch } = await host.call("worktree.landing", { folder: root, branch: root });
  const inSight = document.querySelector(`[data-landing="${CSS.escape(root)}"]`);
  if (!inSight || hitch?.message !== message) toast(`${branch}: ${message}`, { tone: "error" });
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
  const pushed = await host.call("worktree.push", { ...target, pull_request: deed === "pull_request" });
  return { ...pushed, done: [...(committed?.done ?? []), ...pushed.done] };
}
