// Owns every Mount. One lives from when its terminal is first shown until its row is gone, so there
// are never more than there are rows. A hidden terminal's holds a scroll position, and no view.
import { create } from "zustand";
import { usePage, watch } from "../state/store";
import { lookKey } from "./look";
import { Mount } from "./mount";
import { noteFonts } from "./pool";
import { textOf } from "./rows";

const mounts = new Map<string, Mount>();
export const useChanges = create(() => 0);

export function changed(): void {
  useChanges.setState((count) => count + 1);
}

export function mountOf(id: string | null | undefined): Mount | undefined {
  return mounts.get(id ?? "");
}

export function ensureMount(id: string): Mount {
  const mount = mounts.get(id) ?? new Mount(id, changed);
  mounts.set(id, mount);
  return mount;
}

export function useMount<T>(id: string, select: (mount: Mount | undefined) => T): T {
  return useChanges(() => select(mounts.get(id)));
}

function dropClosed(): void {
  for (const [id, mount] of mounts) {
    if (usePage.getState().terminals.has(id)) continue;
    mounts.delete(id);
    mount.dispose();
  }
}

function onScaleChange(listener: () => void): void {
  const again = () => {
    listener();
    onScaleChange(listener);
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", again, { once: true });
}

/** Keeps the views in step with the rows, the settings and the window. */
export function startViews(): void {
  const restyle = () => mounts.forEach(({ view }) => view?.restyle());
  const use = () => mounts.forEach(({ view }) => view?.use());
  watch((state) => state.terminals, dropClosed);
  watch(lookKey, restyle);
  onScaleChange(restyle);
  document.fonts.addEventListener("loadingdone", () => {
    noteFonts();
    restyle();
  });
  addEventListener("focus", use);
  document.addEventListener("visibilitychange", use);
  // For the developer console and the browser tests.
  const berth = {
    xterm: (id: string) => mountOf(id)?.view?.instance.xterm,
    drawn: (id: string) => mountOf(id)?.view?.drawn.map((row) => textOf(row)) ?? [],
    selectedText: (id: string) => mountOf(id)?.view?.selectedText(),
  };
  Object.assign(window, { berth });
}
