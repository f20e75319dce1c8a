import "./sidebar.css";
import { useDroppable } from "@dnd-kit/core";
import { Provider as Tooltips } from "@radix-ui/react-tooltip";
import { Command, ListFilter, Plus, Sparkles } from "lucide-react";
import { useState, type KeyboardEvent, type MouseEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Terminal } from "../../api/wire";
import { inOrder, ranked } from "../../layout/groups";
import { useShortcuts } from "../../commands/shortcuts";
import { focusTerminal, selectTerminal, togglePanel, toggleScreen } from "../../state/focus";
import { bestFirst } from "../../state/match";
import { findable } from "../../state/names";
import { listTerminals, usePage, type PageState } from "../../state/store";
import { places, type Place } from "../features";
import { IconButton } from "../kit";
import { CommandButton } from "../shell/CommandButton";
import { useDropSide, type Target } from "../shell/Dragging";
import { TabGroup } from "./TabGroup";
import { TabList } from "./TabList";

/** The terminals that the filter lets through, best first, or null without a filter. */
function matching(state: PageState, filter: string): string[] | null {
  if (filter.trim() === "") return null;
  const describe = (terminal: Terminal) => findable(terminal, state.topics.git?.[terminal.id]?.branch);
  return bestFirst(listTerminals(state), filter, describe).map(({ id }) => id);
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
    event.preventDefault();
    focusTerminal();
  }
}

export function Sidebar() {
  const [filter, setFilter] = useState("");
  const groups = usePage((state) => state.groups);
  const matches = usePage(useShallow((state) => matching(state, filter)));
  const onFilterKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing || !matches?.[0]) return;
    event.preventDefault();
    setFilter("");
    selectTerminal(matches[0]);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (event.key === "Escape") setFilter("");
    walk(event);
  };
  // A filter has done its work once a tab is picked.
  const onClick = ({ target }: MouseEvent) => (target as Element).closest(".row-button") && setFilter("");
  return (
    <nav className="sidebar" aria-label="Terminals" onKeyDown={onKeyDown} onClick={onClick}>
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
      <TabList>
        <Tooltips disableHoverableContent>
          {(matches ? ranked(groups, matches, (group) => inOrder([group])) : groups).map((group) => (
            <TabGroup key={group.project ?? 0} group={group} matches={matches} />
          ))}
        </Tooltips>
        {matches?.length === 0 && <p className="sidebar-none">No terminal matches.</p>}
        {groups.length === 0 && !matches && <p className="sidebar-none">No terminals yet.</p>}
        <Rest />
      </TabList>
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

/** The room below the tabs. A terminal that is dropped there leaves its split, and goes to the end of its project. */
function Rest() {
  const { setNodeRef } = useDroppable({ id: "rest", data: { kind: "rest", id: "" } satisfies Target });
  return <div className="sidebar-rest" ref={setNodeRef} data-drop={useDropSide("rest") && "top"} />;
}

function PlaceButton({ place, kind }: { place: Place; kind: "panel" | "screen" }) {
  const { id, title, icon, command, calm, useBadge = () => 0, useOffered = () => true } = place;
  const open = usePage((state) => state[kind] === id);
  const key = useShortcuts()(command);
  const count = useBadge();
  const offered = useOffered();
  if (!icon || !offered) return null;
  return (
    <IconButton
      icon={icon}
      label={count ? `${title}, ${count}` : title}
      title={key ? `${title} (${key})` : title}
      aria-pressed={open}
      onClick={() => (kind === "panel" ? togglePanel(id) : toggleScreen(id))}
    >
      {count > 0 && <span className={calm ? "count count-calm" : "count"}>{count > 99 ? "99+" : count}</span>}
    </IconButton>
  );
}
