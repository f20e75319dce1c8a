import { FileDiff } from "lucide-react";
import { host } from "../../api/link";
import type { Terminal } from "../../api/wire";
import { onTerminal } from "../../commands/table";
import { closeScreen, togglePanel } from "../../state/focus";
import { reachable } from "../../state/machines";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import "./changes.css";
import { ChangesPanel, ChangesScreen } from "./ChangesPanel";
import { folderOf } from "./checkout";
import { sendComments } from "./send";
import { takeStage } from "./shown";
import { pickRestore, undoLastTurn } from "./undo";

// The host looks again when a terminal prints. What another program changed shows on coming back from it.
window.addEventListener("focus", () => {
  for (const machine of reachable()) host.callOn(machine, "git.refresh", {}).catch(() => {});
});

function inCheckout({ id }: Terminal): boolean {
  return !!usePage.getState().topics.git?.[id];
}

export default {
  commands: [
    {
      id: "changes.toggle",
      title: "Changes",
      menu: "View",
      key: "Mod+G",
      run: () => (usePage.getState().screen === "changes" ? closeScreen() : togglePanel("changes")),
    },
    { id: "changes.fill", title: "Review in the whole window", run: takeStage },
    {
      id: "changes.send",
      title: "Send review comments",
      menu: "Agents",
      ...onTerminal((terminal) => sendComments(folderOf(terminal)), inCheckout),
    },
    { id: "turn.undo", title: "Undo last turn", menu: "Agents", ...onTerminal(undoLastTurn, inCheckout) },
    {
      id: "undo.restore",
      title: "Restore what was undone or discarded…",
      menu: "Agents",
      ...onTerminal((terminal) => pickRestore(folderOf(terminal)), inCheckout),
    },
  ],
  panels: [
    { id: "changes", title: "Changes", icon: FileDiff, component: ChangesPanel, command: "changes.toggle", order: 30 },
  ],
  screens: [{ id: "changes", title: "Changes", component: ChangesScreen }],
} satisfies Feature;
