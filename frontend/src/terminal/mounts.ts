// Owns every Mount. One lives from when its terminal is shown until it has been hidden for a minute,
// or its row is gone; so there are never more than there are rows.
import { create } from "zustand";
import { watch } from "../state/store";
import { lookKey } from "./look";
import { Mount } from "./mount";
import type { View } from "./view";

const mounts = new Map<string, Mount>();
const useChanges = create(() => 0);

function changed(): void {
  useChanges.setState((count) => count + 1);
}

function release(id: string): void {
  mounts.get(id)?.dispose();
  mounts.delete(id);
  changed();
}

/** Shows a terminal in `holder`, and returns what hides it again. */
export function showTerminal(id: string, holder: HTMLElement): () => void {
  const mount = mounts.get(id) ?? new Mount(id, { changed, idle: () => mounts.get(id) === mount && release(id) });
  mounts.set(id, mount);
  mount.show(holder);
  changed();
  return () => mount.hide(holder);
}

export function onViewsChanged(listener: () => void): () => void {
  return useChanges.subscribe(listener);
}

export function mountOf(id: string): Mount | undefined {
  return mounts.get(id);
}

export function viewOf(id: string | undefined): View | undefined {
  return id === undefined ? undefined : mounts.get(id)?.view;
}

export function useMount<T>(id: string, select: (mount: Mount | undefined) => T): T {
  return useChanges(() => select(mounts.get(id)));
}

/** Keeps the views in step with the rows, the settings and the window. */
export function tendViews(): void {
  const views = () => [...mounts.values()].flatMap((mount) => mount.view ?? []);
  watch(
    (state) => state.terminals,
    (terminals) => [...mounts.keys()].filter((id) => !terminals.has(id)).forEach(release),
  );
  watch(lookKey, () => views().forEach((view) => view.restyle()));
  addEventListener("focus", () => views().forEach((view) => view.use()));
  document.addEventListener("visibilitychange", () => views().forEach((view) => view.use()));
  // For the developer console, the browser tests and the benchmarks.
  Object.assign(window, { berth: { xterm: (id: string) => viewOf(id)?.xterm } });
}
