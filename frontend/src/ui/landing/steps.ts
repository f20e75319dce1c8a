// What can be done with a worktree next, and what each deed is called.
import type { Landing, Step } from "../../api/wire";
import { sentence } from "../../state/units";

/** One of the host's steps, or several at once: "merge", "squash" and "pull_request" each do all that comes before. */
export type Deed = Exclude<Step, "none" | "resolve"> | "squash";

/** The deeds that take the work all the way. */
export type Way = "merge" | "squash" | "pull_request";

export function isWay(deed: Deed): deed is Way {
  return deed === "merge" || deed === "squash" || deed === "pull_request";
}

/** The host knows only the way that last worked. One that the person has chosen since comes first. */
export function going(landing: Landing, way: Way | undefined): Landing {
  if (!way || landing.next === "none") return landing;
  return { ...landing, by_pull_request: way === "pull_request", squash: way === "squash" };
}

const list = new Intl.ListFormat("en-GB");

export function hasOpenRequest({ pull_request }: Landing): boolean {
  return pull_request?.state === "open" || pull_request?.state === "draft";
}

/** The next step on the way that this worktree, or its repository, last went. */
function nextStep(landing: Landing): Step {
  return landing.by_pull_request && landing.remote ? landing.next_remote : landing.next;
}

/** The button's deed. With `whole` it goes all the way, and does not stop at each step. */
export function nextDeed(landing: Landing, whole = false): Deed | undefined {
  const step = nextStep(landing);
  if (step === "none" || step === "resolve") return undefined;
  if (step !== "clean_up" && (whole || step === "merge" || step === "pull_request")) {
    if (step === "merge" || !landing.by_pull_request || !landing.remote) return landing.squash ? "squash" : "merge";
    return landing.has_gh && !hasOpenRequest(landing) ? "pull_request" : "push";
  }
  return step;
}

/** The menu's deeds. */
export function otherDeeds(landing: Landing, shown: Deed | undefined): Deed[] {
  const { next, next_remote, remote, has_gh, has_check, worktree } = landing;
  if (next === "none" || next === "resolve" || next === "clean_up") return [];
  const offered: Partial<Record<Deed, boolean>> = {
    commit: worktree.dirty,
    update: worktree.behind > 0,
    check: has_check,
    merge: true,
    squash: true,
    push: remote !== "" && next_remote !== "none",
    pull_request: remote !== "" && has_gh && !hasOpenRequest(landing),
  };
  return (Object.keys(offered) as Deed[]).filter((deed) => offered[deed] && deed !== shown);
}

/** Names all that a deed will do, such as "Commit, check and merge into main". */
export function titleOf(deed: Deed, landing: Landing): string {
  const { base, dirty, behind } = landing.worktree;
  const unchecked = landing.has_check && (behind > 0 || landing.check?.result !== "passed");
  const commit = dirty && "commit";
  const before = [commit, landing.has_check && behind > 0 && "update", unchecked && "check"];
  const parts = {
    commit: ["commit"],
    update: [commit, `update from ${base}`],
    check: ["run the check"],
    merge: [...before, `merge into ${base}`],
    squash: [...before, `squash into ${base}`],
    push: [commit, `push to ${landing.remote}`],
    pull_request: [commit, "open a pull request"],
    clean_up: ["clean up…"],
  }[deed];
  return sentence(list.format(parts.flatMap((part) => part || [])));
}

/** Where the work stands, in a few words. */
export function summaryOf(landing: Landing): string {
  const { base, ahead, behind, dirty, conflicts } = landing.worktree;
  const step = nextStep(landing);
  if (step === "clean_up") return `Merged into ${base}`;
  if (step === "resolve") return "A merge or rebase is under way";
  if (step === "none" && hasOpenRequest(landing)) return "Waiting for its pull request to be merged";
  if (ahead === 0 && !dirty) return "Nothing to land yet";
  const facts = [
    ahead > 0 && `${ahead} ahead`,
    behind > 0 && `${behind} behind`,
    dirty && "uncommitted changes",
    conflicts.length > 0 && `conflicts with ${base}`,
  ];
  return sentence(facts.filter(Boolean).join(" · "));
}
