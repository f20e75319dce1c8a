import { create } from "zustand";
import { openScreen } from "../../state/focus";

/** Which attempts the Compare screen shows, and the root of the one whose changes are open. */
export const useCompared = create<{ attempts: string; chosen?: string }>(() => ({ attempts: "" }));

export function compare(attempts: string, chosen?: string): void {
  useCompared.setState({ attempts, chosen });
  openScreen("attempts");
}
