import type { Terminal } from "../../api/wire";
import { useGitWork } from "../../state/machines";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { openDialog, Spinner } from "../kit";
import { RemoveDialog } from "./RemoveDialog";
import "./worktrees.css";
import { WorktreesDialog } from "./WorktreesDialog";

const gitOf = (terminal: Terminal | undefined) => terminal && usePage.getState().topics.git?.[terminal.id];

/** Floats, because a banner that came and went would resize every terminal twice. */
function Progress() {
  const work = useGitWork();
  if (work.length === 0) return null;
  return (
    <div className="worktree-progress">
      {work.map(({ branch, step }, i) => (
        <Spinner key={i} label={`${branch}: ${step}…`} />
      ))}
    </div>
  );
}

export default {
  commands: [
    {
      id: "worktree.list",
      title: "Worktrees…",
      menu: "Agents",
      group: "worktrees",
      onTab: true,
      enabled: (terminal) => !!gitOf(terminal),
      run: (terminal) => {
        const git = gitOf(terminal);
        if (git) openDialog(<WorktreesDialog project={git.project} />);
      },
    },
    {
      id: "worktree.remove",
      title: "Remove this worktree…",
      menu: "Agents",
      group: "worktrees",
      onTab: true,
      enabled: (terminal) => !!gitOf(terminal)?.linked,
      run: (terminal) => {
        const git = gitOf(terminal);
        if (git) openDialog(<RemoveDialog project={git.project} path={git.root} />);
      },
    },
  ],
  banner: Progress,
} satisfies Feature;
