// A person's changes to the layout: shown at once, then stored.
import { host, messageOf } from "../api/link";
import { pageId } from "../api/endpoint";
import { isSameTerminal, machineOf } from "../api/machines";
import { gather, type Group } from "../layout/groups";
import { firstTerminal, reconcile, type Layout } from "../layout/layout";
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
  const layout = change(
    gather(reconcile(state.topics.layout, [...state.terminals.values()]), state.terminals, state.groups),
  );
  unsent = { ...layout, edit: `${pageId}:${++edits}` };
  usePage.setState(applyEvent(state, { topics: { layout: unsent } }));
  void send();
}

/**
 * A project or a worktree stands where its first tab does, so the closing of that tab must store the
 * order that the person knows.
 */
export function keepProjectsInPlace(): void {
  usePage.subscribe((now, before) => {
    if (now.groups === before.groups || now.topics.layout !== before.topics.layout) return;
    const [is, was] = [placesOf(now.groups), placesOf(before.groups)];
    const order = (places: Set<string>, others: Set<string>) => [...places].filter((one) => others.has(one)).join("\0");
    if (order(is, was) === order(was, is)) return;
    arrange((layout) => gather(layout, now.terminals, before.groups));
  });
}

/**
 * A new terminal must not get the pin or the split of an old one with its id. A machine that is removed
 * keeps its places, in case it is added again.
 */
export function freePlacesAbroad(): void {
  usePage.subscribe(({ terminals, topics }, before) => {
    if (terminals === before.terminals || !topics.machines?.length || before.link.state !== "live") return;
    const known = new Set(topics.machines.map(({ name }) => name));
    const ended = [...before.terminals.values()]
      .filter((was) => known.has(machineOf(was.id)) && !isSameTerminal(was, terminals.get(was.id)))
      .map(({ id }) => id);
    if (ended.length === 0) return;
    const others = [...terminals.values()].filter(({ id }) => !ended.includes(id));
    arrange((layout) => reconcile(layout, others));
  });
}

function placesOf(groups: Group[]): Set<string> {
  const names = groups.flatMap(({ project, stacks }) => [
    `project ${project}`,
    ...stacks.map(({ worktree, tabs }) => `in ${project} ${worktree || firstTerminal(tabs[0]!.root)}`),
  ]);
  return new Set(names);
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
