import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { notAnswering } from "../api/link";
import type { Terminal, Topics } from "../api/wire";
import { inOrder } from "../layout/groups";
import { tabOf, terminalsOf } from "../layout/layout";
import type { OpenDialog } from "./dialogs";
import { emptyModel, type Model } from "./model";
import type { Named } from "./names";

/** Why there is no host, as far as the page knows. `reason` is for a person. */
export interface Outage {
  cause: "stopped" | "restart" | "refused" | "token" | "unknown";
  reason: string;
}

/**
 * How the page stands with the host. While it is `lost`, the last picture stays on screen. A `silent`
 * host is connected but frozen.
 */
export type Link =
  { state: "connecting" | "lost" } | { state: "live"; silent?: boolean } | { state: "down"; outage: Outage };

export interface PageState extends Model {
  link: Link;
  /** Whether the selected terminal fills its tab, hiding the rest of the split. */
  zoomed: boolean;
  /** The id of the open side panel. */
  panel: string | null;
  /** The id of the screen that covers the terminals. */
  screen: string | null;
  sidebar: boolean;
  /** The terminal whose name is being edited. */
  renaming: string | null;
  /** The terminal whose find bar is open. */
  finding: string | null;
  /** Pixels added to the font's size in this window. */
  fontStep: number;
  theme: "light" | "dark";
  /** The user's home folder on each machine, once it is known. */
  homes: ReadonlyMap<string, string>;
  /** The last is on top. */
  dialogs: OpenDialog[];
}

/** A hook with a selector; outside React, `usePage.getState()` and `usePage.subscribe()`. */
export const usePage = create<PageState>(() => ({
  ...emptyModel,
  link: { state: "connecting" },
  zoomed: false,
  panel: null,
  screen: null,
  sidebar: true,
  renaming: null,
  finding: null,
  fontStep: 0,
  theme: "dark",
  homes: new Map(),
  dialogs: [],
}));

/** Undefined until the host has sent it. */
export function useTopic<Name extends keyof Topics>(name: Name): Topics[Name] | undefined {
  return usePage((state) => state.topics[name]);
}

export function useTerminal(id: string | null | undefined): Named | undefined {
  return usePage((state) => (id ? state.terminals.get(id) : undefined));
}

/** The terminals that have a tab, in the sidebar's order. */
export function listTerminals(state: Model = usePage.getState()): Terminal[] {
  return inOrder(state.groups).flatMap((id) => state.terminals.get(id) ?? []);
}

export function useTerminals(): Terminal[] {
  return usePage(useShallow(listTerminals));
}

export function selectedTerminal(state: Model = usePage.getState()): Terminal | undefined {
  return state.selected === null ? undefined : state.terminals.get(state.selected);
}

export function useSelectedTerminal(): Terminal | undefined {
  return usePage(selectedTerminal);
}

/** The terminals that are on screen. */
export function inView(state: PageState = usePage.getState()): string[] {
  const tab = tabOf(state.layout, state.selected);
  if (!tab || state.screen !== null || state.selected === null) return [];
  return state.zoomed ? [state.selected] : terminalsOf(tab.root);
}

/** How long a change may take to arrive on the events socket after the call that made it. */
const arrivalMs = 10_000;

/** Resolves once the page shows what a call has done, which is at once if it does now. */
export function until(arrived: (state: PageState) => boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    if (arrived(usePage.getState())) return resolve();
    const stop = usePage.subscribe((state) => {
      if (!arrived(state)) return;
      stop();
      resolve();
    });
    setTimeout(() => {
      stop();
      reject(new Error(notAnswering));
    }, arrivalMs);
  });
}

/** Calls `changed` now, and whenever the selected value changes. */
export function watch<T>(select: (state: PageState) => T, changed: (value: T) => void): () => void {
  let last = select(usePage.getState());
  const stop = usePage.subscribe(() => {
    const value = select(usePage.getState());
    if (!Object.is(value, last)) changed((last = value));
  });
  changed(last);
  return stop;
}
