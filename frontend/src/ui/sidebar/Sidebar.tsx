import "./sidebar.css";
import { Provider as Tooltips } from "@radix-ui/react-tooltip";
import { Command, ListFilter, Plus, Sparkles } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import { useShortcuts } from "../../commands/shortcuts";
import { focusTerminal, selectTerminal, togglePanel, toggleScreen } from "../../state/actions";
import { baseName, nameOf } from "../../state/names";
import { listTerminals, usePage, type PageState } from "../../state/store";
import { places, type Place } from "../features";
import { IconButton, stateOf } from "../kit";
import { CommandButton } from "../shell/CommandButton";
import { TabGroup } from "./TabGroup";

/** The terminals in whose name, title, project, agent, state or branch every word of the filter occurs. */
function matching(state: PageState, filter: string): string[] | null {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return null;
  return listTerminals(state).flatMap((terminal) => {
    const { id, title, project, agent } = terminal;
    const text = [nameOf(terminal), title, baseName(project), agent, stateOf(terminal), state.topics.git?.[id]?.branch];
    return words.every((word) => text.join(" ").toLowerCase().includes(word)) ? id : [];
  });
}

/** Arrow keys walk the headings and tabs, which together are one stop for Tab. */
function walk(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-stop]")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1 };
  // The first stop is the filter, where Home and End move the caret.
  if (at > 0) Object.assign(moves, { Home: 1, End: stops.length - 1 });
  const next = stops[moves[event.key] ?? -1];
  if (next) {
    event.preventDefault();
    next.focus();
  } else if (event.key === "Escape") {
    focusTerminal();
  }
}

export function Sidebar() {
  const [filter, setFilter] = useState("");
  const groups = usePage((state) => state.groups);
  const matches = usePage(useShallow((state) => matching(state, filter)));
  const onFilterKey = ({ key }: KeyboardEvent) => {
    if (key === "Enter" && matches?.[0]) selectTerminal(matches[0]);
    if (key === "Escape" || (key === "Enter" && matches?.[0])) setFilter("");
  };
  return (
    <nav className="sidebar" aria-label="Terminals" onKeyDown={walk}>
      <div className="sidebar-top">
        <label className="sidebar-filter">
          <ListFilter size={14} aria-hidden />
          <input
            data-stop
            aria-label="Filter terminals"
            placeholder="Filter"
            spellCheck={false}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            onKeyDown={onFilterKey}
          />
        </label>
        <CommandButton command="agent.new" icon={Sparkles} />
        <CommandButton command="tab.new" icon={Plus} />
      </div>
      <div className="sidebar-list">
        <Tooltips delayDuration={600} skipDelayDuration={200} disableHoverableContent>
          {groups.map((group) => (
            <TabGroup key={group.project ?? 0} group={group} matches={matches} />
          ))}
        </Tooltips>
        {matches?.length === 0 && <p className="sidebar-none">No terminal matches.</p>}
        {groups.length === 0 && !matches && <p className="sidebar-none">No terminals yet.</p>}
      </div>
      <div className="sidebar-foot">
        {places("panels").map((place) => (
          <PlaceButton key={place.id} place={place} kind="panel" />
        ))}
        <span className="sidebar-gap" />
        <CommandButton command="palette.open" icon={Command} />
        {places("screens").map((place) => (
          <PlaceButton key={place.id} place={place} kind="screen" />
        ))}
      </div>
    </nav>
  );
}

function PlaceButton({ place, kind }: { place: Place; kind: "panel" | "screen" }) {
  const { id, title, icon, command, useBadge = () => 0 } = place;
  const open = usePage((state) => state[kind] === id);
  const key = useShortcuts()(command);
  const count = useBadge();
  return (
    <IconButton
      icon={icon}
      label={count ? `${title}, ${count}` : title}
      title={key ? `${title} (${key})` : title}
      aria-pressed={open}
      onClick={() => (kind === "panel" ? togglePanel(id) : toggleScreen(id))}
    >
      {count > 0 && <span className="count">{count > 99 ? "99+" : count}</span>}
    </IconButton>
  );
}
