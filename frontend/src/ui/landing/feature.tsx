import { openURL } from "../../api/system";
import type { Terminal } from "../../api/wire";
import { onTerminal } from "../../commands/table";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { closeDialog, Dialog, openDialog } from "../kit";
import { LandBar } from "./LandBar";

const gitOf = ({ id }: Terminal) => usePage.getState().topics.git?.[id];
const requestOf = (terminal: Terminal) => usePage.getState().topics.pull_requests?.[gitOf(terminal)?.root ?? ""];

function land(terminal: Terminal): void {
  const { root, branch } = gitOf(terminal)!;
  openDialog(
    <Dialog title={`Land ${branch}`} width={620}>
      <LandBar root={root} onLeave={closeDialog} />
    </Dialog>,
  );
}

const inMenus = { menu: "Agents", group: "worktrees", onTab: true } as const;

export default {
  commands: [
    {
      id: "worktree.land",
      title: "Land this worktree…",
      ...inMenus,
      ...onTerminal(land, (terminal) => !!gitOf(terminal)?.linked),
    },
    {
      id: "worktree.pull_request",
      title: "Show the pull request",
      ...inMenus,
      ...onTerminal(
        (terminal) => openURL(requestOf(terminal)!.url),
        (terminal) => !!requestOf(terminal),
      ),
    },
  ],
} satisfies Feature;
