// A person's changes to the layout: shown at once, then stored.
import { host, messageOf } from "../api/link";
import { pageId } from "../api/endpoint";
import { reconcile, type Layout } from "../layout/layout";
import { applyEvent } from "./model";
import { usePage } from "./store";
import { toast } from "./toasts";

/** `edit` tells this page's own writes apart when the host sends them back. */
type Stored = Layout & { edit: string };

let edits = 0;
let unsent: Stored | undefined;
let sending = false;

/** Changes the layout. Closing rows keep their place in it, so that Undo puts a tab back where it was. */
export function arrange(change: (layout: Layout) => Layout): void {
  const state = usePage.getState();
  const layout = change(reconcile(state.topics.layout, [...state.terminals.values()]));
  unsent = { ...layout, edit: `${pageId}:${++edits}` };
  usePage.setState(applyEvent(state, { topics: { layout: unsent } }));
  void send();
}

// One write at a time, so that the last change is the one that stays.
async function send(): Promise<void> {
  if (sending) return;
  sending = true;
  while (unsent) {
    const layout = unsent;
    unsent = undefined;
    await host.call("layout.set", layout).catch((error) => {
      toast(`The arrangement of tabs was not saved: ${messageOf(error)}`, { tone: "error" });
    });
  }
  sending = false;
}

/** Whether a layout from the host is an echo of a change that this page has since gone beyond. */
export function isSuperseded(layout: unknown): boolean {
  const edit = (layout as Partial<Stored> | null | undefined)?.edit;
  return typeof edit === "string" && edit.startsWith(`${pageId}:`) && edit !== `${pageId}:${edits}`;
}
