// What is being written for each terminal's queue. It outlives the panel, and goes with the terminal.
import { create } from "zustand";
import { usePage } from "../../state/store";
import { uniqueKey } from "../kit";

interface Draft {
  text: string;
  /** Names the text to the host, so that sending it again after an error is safe. */
  key: string;
}

const none: Draft = { text: "", key: "" };
const useDrafts = create<Record<string, Draft>>(() => ({}));

export function useDraft(terminal: string): Draft {
  return useDrafts((drafts) => drafts[terminal] ?? none);
}

/** `keptKey` is that of a text which is put back, and holds only if nothing has been written since. */
export function setDraft(terminal: string, change: (text: string) => string, keptKey?: string): void {
  const before = useDrafts.getState()[terminal]?.text ?? "";
  const key = (before === "" && keptKey) || uniqueKey();
  const drafts = Object.entries({ ...useDrafts.getState(), [terminal]: { text: change(before), key } });
  const { terminals } = usePage.getState();
  useDrafts.setState(Object.fromEntries(drafts.filter(([id, { text }]) => text !== "" && terminals.has(id))), true);
}
