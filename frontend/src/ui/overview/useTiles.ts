import { useEffect, useState, type RefObject } from "react";
import { host } from "../../api/link";
import type { Tile } from "../../api/wire";

const restMs = 400;

/** Keeps the screens of the tiles in or near view fresh. Only those that changed cross the wire. */
export function useTiles(grid: RefObject<HTMLElement | null>): ReadonlyMap<string, Tile> {
  const [tiles, setTiles] = useState<ReadonlyMap<string, Tile>>(new Map());
  useEffect(() => {
    const abort = new AbortController();
    let held = new Map<string, Tile>();
    let timer: ReturnType<typeof setTimeout>;
    const refresh = async () => {
      const ids = document.hidden ? [] : nearView(grid.current);
      if (ids.length > 0) {
        const terminals = Object.fromEntries(ids.map((id) => [id, held.get(id)?.stamp ?? ""]));
        // The shell says when the host is away; the tiles keep their last picture.
        const changed = await host.call("terminal.tiles", { terminals }, abort.signal).catch(() => []);
        if (changed.length > 0) {
          const kept = [...held].filter(([id]) => id in terminals);
          setTiles((held = new Map([...kept, ...changed.map((tile) => [tile.terminal, tile] as const)])));
        }
      }
      if (!abort.signal.aborted) timer = setTimeout(() => void refresh(), restMs);
    };
    void refresh();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [grid]);
  return tiles;
}

function nearView(grid: HTMLElement | null): string[] {
  return [...(grid?.querySelectorAll<HTMLElement>("[data-tile]") ?? [])].flatMap((tile) => {
    const { top, bottom } = tile.getBoundingClientRect();
    return bottom > -innerHeight && top < 2 * innerHeight ? (tile.dataset.tile ?? []) : [];
  });
}
