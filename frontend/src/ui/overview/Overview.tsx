import "./overview.css";

import { LayoutGrid } from "lucide-react";
import { memo, useEffect, useRef, type KeyboardEvent } from "react";
import type { Terminal, Tile } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { lastWords, sinceOf } from "../../state/standing";
import { byNeed, statesByNeed } from "../../state/need";
import { useTerminals } from "../../state/store";
import { Clipped, EmptyState, formatSpan, hasAge, Screen, StateBadge, stateOf, useNow } from "../kit";
import { useTiles } from "./useTiles";

function ageOf(terminal: Terminal, now: number): string {
  const state = stateOf(terminal);
  return hasAge(state) && state !== "idle" ? formatSpan(now - sinceOf(terminal)) : "";
}

function census(terminals: Terminal[]): string {
  return statesByNeed
    .map((state) => ({ state, count: terminals.filter((terminal) => stateOf(terminal) === state).length }))
    .flatMap(({ state, count }) => (count ? `${count} ${state}` : []))
    .join(" · ");
}

export function Overview() {
  const terminals = byNeed(useTerminals());
  const grid = useRef<HTMLDivElement>(null);
  const tiles = useTiles(grid);
  const now = useNow();
  useEffect(() => (grid.current?.querySelector<HTMLElement>("[data-tile]") ?? grid.current)?.focus(), []);

  const onKeyDown = (event: KeyboardEvent) => {
    const all = [...(grid.current?.querySelectorAll<HTMLElement>("[data-tile]") ?? [])];
    const at = all.findIndex((tile) => tile === document.activeElement);
    const columns = all.filter((tile) => tile.offsetTop === all[0]?.offsetTop).length;
    const to = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at - columns,
      ArrowDown: Math.min(at + columns, all.length - 1),
      Home: 0,
      End: all.length - 1,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all[at < 0 ? 0 : to]?.focus();
  };

  return (
    <Screen title="Overview" heading={<p className="muted truncate">{census(terminals)}</p>} onKeyDown={onKeyDown}>
      <div className={terminals.length ? "overview-grid" : "overview-none"} ref={grid} data-screen tabIndex={-1}>
        {terminals.map((terminal) => (
          <TileView key={terminal.id} terminal={terminal} tile={tiles.get(terminal.id)} since={ageOf(terminal, now)} />
        ))}
        {terminals.length === 0 && (
          <EmptyState icon={LayoutGrid} title="No terminals">
            Each terminal appears here as a live tile, those that wait for you first.
          </EmptyState>
        )}
      </div>
    </Screen>
  );
}

interface TileProps {
  terminal: Terminal;
  tile?: Tile;
  since: string;
}

const TileView = memo(function TileView({ terminal, tile, since }: TileProps) {
  const said = lastWords(terminal);
  return (
    <button
      type="button"
      className={`tile tile-${stateOf(terminal)}`}
      data-tile={terminal.id}
      onClick={() => selectTerminal(terminal.id)}
    >
      <span className="tile-head">
        <Clipped className="strong" text={nameOf(terminal)} />
        <span className="muted truncate">{folderName(terminal.project)}</span>
        <StateBadge terminal={terminal} />
        {since && <span className="muted">{since}</span>}
      </span>
      <span className="tile-screen" aria-hidden>
        {tile?.rows.join("\n")}
      </span>
      {said && <bdi className="tile-message truncate">{said}</bdi>}
    </button>
  );
});
