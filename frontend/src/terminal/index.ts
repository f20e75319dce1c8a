// All that the rest of the page may know of a terminal's view.
import type { Decision } from "../api/wire";
import type { TerminalView } from "./interface";
import type { Trouble } from "./mount";
import { changed, ensureMount, mountOf, useChanges, useMount } from "./mounts";
import { Safe } from "./safe";

export { startViews } from "./mounts";
export type { TerminalView, Trouble };

/** Shows a terminal in `holder`, and returns what hides it again. */
export function showTerminal(id: string, holder: HTMLElement): () => void {
  const mount = ensureMount(id);
  mount.show(holder);
  return () => mount.hide(holder);
}

/** Shows a terminal's safe view in `holder`, and returns what takes it away. */
export function showSafeView(id: string, holder: HTMLElement): () => void {
  const mount = ensureMount(id);
  // The full view may be back already, and it alone must carry the keys.
  if (mount.view) return () => undefined;
  const safe = (mount.safe = new Safe(id, holder));
  changed();
  return () => {
    safe.dispose();
    if (mount.safe === safe) mount.safe = undefined;
    changed();
  };
}

/** The view of a terminal that is on screen. It is not to be kept. */
export function viewOf(id: string | null | undefined): TerminalView | undefined {
  const mount = mountOf(id);
  return mount?.view ?? mount?.safe;
}

/** Calls back whenever a view appears, goes or is replaced, and returns what stops that. */
export function onViewsChanged(listener: () => void): () => void {
  return useChanges.subscribe(listener);
}

/** Scrolls to a line and selects it, now or when the terminal is next shown. */
export function revealLine(id: string, line: number): void {
  const mount = ensureMount(id);
  mount.memory.reveal = line;
  mount.view?.reveal();
}

/** A person's Retry. */
export async function retryView(id: string): Promise<Decision | undefined> {
  return mountOf(id)?.retry();
}

/** Why a terminal has the safe view, if it has. */
export function useTrouble(id: string): Trouble | undefined {
  return useMount(id, (mount) => mount?.trouble);
}
