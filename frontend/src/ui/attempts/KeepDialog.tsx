import { useState } from "react";
import { baseName } from "../../state/paths";
import { usePage } from "../../state/store";
import { agentIn, attemptsOf } from "../../state/worktrees";
import { closeDialog, Dialog } from "../kit";
import { LandBar } from "../landing/LandBar";
import { hasOpenRequest } from "../landing/steps";
import { useLanding } from "../landing/useLanding";
import { RemoveRest } from "./RemoveRest";

/** Lands one attempt, and then offers to remove the others. */
export function KeepDialog({ root, attempts }: { root: string; attempts: string }) {
  const { landing, busy } = useLanding(root);
  const [others] = useState(() => attemptsOf(usePage.getState(), attempts).filter((other) => other !== root));
  const works = usePage((state) => agentIn(state, root)?.state === "working");
  const branch = landing?.worktree.branch || baseName(root);

  if (landing && !busy && others.length > 0) {
    const { worktree, pull_request } = landing;
    const safe = worktree.merged
      ? `${branch} has landed on ${worktree.base}.`
      : `${branch} has pull request #${pull_request?.number}.`;
    if (!worktree.dirty && (worktree.merged || hasOpenRequest(landing))) {
      return <RemoveRest kept={root} roots={others} description={safe} />;
    }
  }
  const description = [
    works && "Its agent is still working: wait for it, or interrupt it.",
    others.length > 0 && "Once it has landed, you are asked about the other attempts.",
  ];
  return (
    <Dialog title={`Keep ${branch}`} description={description.filter(Boolean).join(" ")} width={620}>
      <LandBar root={root} whole onLeave={closeDialog} />
    </Dialog>
  );
}
