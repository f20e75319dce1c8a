import { create } from "zustand";
import { closePanel, openScreen } from "../../state/focus";
import { usePage } from "../../state/store";

/** Which attempts the Compare screen shows, and the root of the one whose changes are open. */
export const useCompared = create<{ attempts: string; chosen?: string }>(() => ({ attempts: "" }));

export function compare(attempts: string, chosen?: string): void {
  useCompared.setState({ attempts, chosen });
  // It would show the selected tab's work, and offer to land that, beside the attempts' own review.
  if (usePage.getState().panel === "changes") closePanel();
  openScreen("attempts");
}
