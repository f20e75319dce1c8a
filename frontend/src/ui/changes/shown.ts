// What the Changes panel and its screen show. They share it, so that a review goes on where it was.
import { create } from "zustand";
import type { Turn } from "../../api/wire";
import { closePanel, closeScreen, openPanel, openScreen } from "../../state/focus";
import { selectedTerminal, usePage, watch } from "../../state/store";
import { folderOf } from "./checkout";
import { scopeOf, type Scope } from "./scope";

interface Shown {
  /** The checkout of a turn that was asked for, which stands in for the selected terminal's until another is selected. */
  visiting?: string;
  /** The last choice, which holds for that checkout only. */
  chosen?: { folder: string; scope: Scope };
}

const useShown = create<Shown>(() => ({}));

watch(
  ({ selected, panel, screen }) => (panel === "changes" || screen === "changes") && selected,
  () => useShown.setState({ visiting: undefined }),
);

export function useShownReview(): { folder?: string; scope: Scope } {
  const { visiting, chosen } = useShown();
  const selected = usePage((state) => {
    const terminal = selectedTerminal(state);
    return terminal && folderOf(terminal, state);
  });
  const folder = visiting ?? selected;
  return { folder, scope: chosen && chosen.folder === folder ? chosen.scope : "all" };
}

export function showScope(folder: string, scope: Scope): void {
  useShown.setState({ chosen: { folder, scope } });
}

/** Opens a turn's diff beside whatever is on the stage. */
export function showTurn(turn: Turn): void {
  const folder = turn.checkpoint.root;
  if (!folder) return;
  openPanel("changes");
  useShown.setState({ visiting: folder, chosen: { folder, scope: scopeOf(turn) } });
}

export function takeStage(): void {
  usePage.setState({ screen: "changes" });
  if (usePage.getState().panel === "changes") closePanel();
  openScreen("changes");
}

export function leaveStage(): void {
  usePage.setState({ panel: "changes" });
  closeScreen();
  openPanel("changes");
}
