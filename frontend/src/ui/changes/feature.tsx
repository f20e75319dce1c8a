import { FileDiff, FolderGit2, GitBranch } from "lucide-react";
import { host } from "../../api/link";
import type { Terminal } from "../../api/wire";
import { useShallow } from "zustand/react/shallow";
import { togglePanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { Clipped } from "../kit";
import "./changes.css";
import { ChangesPanel } from "./ChangesPanel";
import { Counts } from "./Counts";
import { sendReview } from "./send";

function Branch({ terminal }: { terminal: Terminal }) {
  const git = usePage(useShallow((state) => state.topics.git?.[terminal.id]));
  // The main checkout is the unremarkable one, and makes room for a limit or a queue.
  if (!git || (!git.linked && (terminal.queued || terminal.limited_until))) return null;
  const Icon = git.linked ? FolderGit2 : GitBranch;
  return (
    <span className={git.linked ? "branch branch-linked" : "branch"}>
      <Icon size={11} role="img" aria-label={git.linked ? "worktree" : "branch"} />
      <Clipped text={git.branch} />
      <Counts {...git} />
    </span>
  );
}

// The host looks again when a terminal prints. What another program changed shows on coming back from it.
window.addEventListener("focus", () => {
  if (usePage.getState().link.state === "live") host.call("git.refresh", {}).catch(() => {});
});

export default {
  commands: [
    { id: "changes.toggle", title: "Changes", menu: "View", key: "Mod+G", run: () => togglePanel("changes") },
    {
      id: "changes.send",
      title: "Send review comments",
      menu: "Agents",
      enabled: (terminal) => !!terminal?.agent,
      run: (terminal) => terminal && sendReview(terminal),
    },
  ],
  panels: [
    { id: "changes", title: "Changes", icon: FileDiff, component: ChangesPanel, command: "changes.toggle", order: 30 },
  ],
  tabDetail: Branch,
} satisfies Feature;
