// The one owner of the selected pane, and of where the keys go. Whatever changes either says so
// here; the focus then moves before the next key arrives, or the keys wait until it has.
import { flushSync } from "react-dom";
import { tabOf } from "../layout/layout";
import { keysWaiting, listenForKeys, pauseKeys, type KeyTaker } from "./heldKeys";
import { until, usePage, watch, type PageState } from "./store";

/** What the owner needs of the terminals' views. */
export interface Views {
  viewOf(id: string | null): (KeyTaker & { focus(): void }) | undefined;
  onViewsChanged(listener: () => void): unknown;
}

const fields = {
  filter: ".sidebar-filter input",
  find: ".find input",
  name: ".row-rename",
};

/** "stage" is the selected terminal, or the screen that covers it. */
type Target = "stage" | keyof typeof fields | HTMLElement;

let views: Views | undefined;
let wanted: Target | undefined;
let due = false;

function change(state: Partial<PageState>, target?: Target): void {
  usePage.setState(state);
  wanted = target ?? wanted;
  placeSoon();
}

// A microtask comes after all that one key or click does, and before the next one.
function placeSoon(): void {
  if (due) return;
  due = true;
  queueMicrotask(place);
}

function place(): void {
  due = false;
  flushSync(() => undefined);
  const { dialogs, selected, screen } = usePage.getState();
  // A dialog takes the keys itself. What was asked for behind it is done when it closes.
  if (dialogs.length > 0 || keysWaiting()) return;
  const target = wanted ?? (isAstray(selected) ? "stage" : undefined);
  wanted = undefined;
  if (target === undefined) return;

  const field = typeof target === "string" && target !== "stage" && document.querySelector(fields[target]);
  if (field instanceof HTMLInputElement) {
    field.focus();
    field.select();
  } else if (target instanceof HTMLElement && target.isConnected) {
    target.focus();
  } else if (screen !== null) {
    document.querySelector<HTMLElement>("[data-screen]")?.focus();
  } else {
    views?.viewOf(selected)?.focus();
  }
}

/** Whether nothing has the keys, or a pane that is not the selected one. */
function isAstray(selected: string | null): boolean {
  const active = document.activeElement ?? document.body;
  const pane = active.closest<HTMLElement>("[data-pane]")?.dataset.pane;
  return active === document.body || active.hasAttribute("data-waiting-room") || (!!pane && pane !== selected);
}

/** `shortcut` runs the command that a key is bound to, and reports whether it did. */
export function ownFocus(given: Views, shortcut: (event: KeyboardEvent) => boolean): void {
  views = given;
  given.onViewsChanged(placeSoon);
  watch((state) => state.layout, placeSoon);
  watch((state) => state.link.state, placeSoon);
  // The whole workspace is built again when the host is back, and an open panel would take the keys.
  watch((state) => state.link.state === "down", focusTerminal);
  watch(
    (state) => state.selected,
    (selected) => {
      // Even an update that changes nothing runs the selectors of every tab.
      const { finding } = usePage.getState();
      if (finding !== null && finding !== selected) usePage.setState({ finding: null });
      placeSoon();
      if (selected !== null && isStartingShell(usePage.getState(), selected)) awaitShell(selected);
    },
  );
  listenForKeys({
    shortcut,
    place,
    focusedView: () =>
      document.activeElement?.closest("[data-keys]") ? given.viewOf(usePage.getState().selected) : undefined,
  });
  // A click on a button is no wish to type into it. In a panel or a dialog it is where the person now works.
  addEventListener("mousedown", (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    const inTerminal = document.activeElement?.closest("[data-keys]");
    if (button && (event.detail > 1 || (inTerminal && !button.closest(".panel")))) event.preventDefault();
  });
}

/** A stopped shell starts again when it is shown. */
function isStartingShell({ terminals, screen }: PageState, id: string): boolean {
  const terminal = terminals.get(id);
  return screen === null && terminal?.status === "stopped" && terminal.shell && !terminal.problem;
}

// Or the shell would get the end of a command without its start.
function awaitShell(id: string): void {
  const started = async () => {
    await until((state) => state.selected !== id || !isStartingShell(state, id));
    if (usePage.getState().selected !== id) throw new Error("Another terminal was selected.");
  };
  handOver(started, { leaving: false }).catch(() => {
    // If keys were dropped, the person has been told.
  });
}

/**
 * Holds the keys while `work` finds out where they go. If it fails they are dropped, and the
 * person is told: they were not meant for the terminal that had them before.
 */
export async function handOver(work: () => Promise<unknown>, { leaving = true } = {}): Promise<void> {
  const resume = pauseKeys(leaving);
  try {
    await work();
    resume("deliver");
  } catch (error) {
    resume("drop");
    throw error;
  }
}

function isListed(state: PageState, id: string): boolean {
  return tabOf(state.layout, id) !== undefined;
}

/** Resolves once a terminal that a call has just made has a tab. */
export function listing(id: string): Promise<void> {
  return until((state) => isListed(state, id));
}

/** Shows a terminal, and gives it the keys. The id may be one that a call has only just returned. */
export function selectTerminal(id: string): void {
  if (isListed(usePage.getState(), id)) return change(selection(id), "stage");
  handOver(() => listing(id).then(() => selectTerminal(id))).catch(() => {
    // The terminal is gone, as after a click on an old notification.
  });
}

/** A click has put the focus in a pane. */
export function followFocusTo(id: string): void {
  if (usePage.getState().selected !== id) change(selection(id));
}

function selection(id: string): Partial<PageState> {
  const { zoomed, selected } = usePage.getState();
  return { selected: id, screen: null, zoomed: zoomed && selected === id };
}

export function focusTerminal(): void {
  change({}, "stage");
}

/** Gives the keys back to what had them before a dialog, unless something else has asked for them. */
export function returnFocus(opener: Element | null): void {
  const isField = opener instanceof HTMLElement && opener !== document.body && !opener.closest("[data-keys]");
  change({}, wanted ?? (isField ? opener : undefined));
}

export function openFind(id: string): void {
  change(selection(id));
  change({ finding: id }, "find");
}

export function focusFilter(): void {
  change({ sidebar: true }, "filter");
}

export function startRenaming(id: string): void {
  change({ renaming: id, sidebar: true }, "name");
}

/** A panel takes the keys as it opens. In one that is open already, `field` takes them. */
export function openPanel(id: string, field?: HTMLElement): void {
  wanted = field;
  change({ panel: id });
}

export function closePanel(): void {
  change({ panel: null }, "stage");
}

export function togglePanel(id: string): void {
  if (usePage.getState().panel === id) closePanel();
  else openPanel(id);
}

/** Covers the terminals with a feature's screen, until a terminal is selected. It takes the keys as it opens. */
export function openScreen(id: string): void {
  wanted = undefined;
  change({ screen: id, finding: null });
}

export function closeScreen(): void {
  change({ screen: null }, "stage");
}

export function toggleScreen(id: string): void {
  if (usePage.getState().screen === id) closeScreen();
  else openScreen(id);
}
