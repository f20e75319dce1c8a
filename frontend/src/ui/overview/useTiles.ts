import { useEffect, useState, type RefObject } from "react";
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Tile } from "../../api/wire";
import { reachable } from "../../state/machines";

const restMs = 400;

/** Keeps the screens of the tiles in or near view fresh. Only those that changed cross the wire. */
export function useTiles(grid: RefObject<HTMLElement | null>): ReadonlyMap<string, Tile> {
  const [tiles, setTiles] = useState<ReadonlyMap<string, Tile>>(new Map());
  useEffect(() => {
    const abort = new AbortController();
    let held = new Map<string, Tile>();
    const asked = new Set<string>();
    const ask = async (machine: string, ids: string[]) => {
      asked.add(machine);
      const terminals = Object.fromEntries(ids.map((id) => [id, held.get(id)?.stamp ?? ""]));
      // The shell says when a host is away; the tiles keep their last picture.
      const changed = await host.call("terminal.tiles", { terminals }, abort.signal).catch(() => []);
      asked.delete(machine);
      if (changed.length === 0) return;
      const kept = [...held].filter(([id]) => machineOf(id) !== machine || id in terminals);
      setTiles((held = new Map([...kept, ...changed.map((tile) => [tile.terminal, tile] as const)])));
    };
    const refresh = () => {
      const near = document.hidden ? [] : nearView(grid.current);
      for (const machine of reachable()) {
        const ids = near.filter((id) => machineOf(id) === machine);
        if (ids.length > 0 && !asked.has(machine)) void ask(machine, ids);
      }
    };
    const timer = setInterval(refresh, restMs);
    refresh();
    return () => {
      abort.abort();
      clearInterval(timer);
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
