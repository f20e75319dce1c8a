import "./search.css";

import { Command } from "cmdk";
import { CaseSensitive, Regex, Search as SearchIcon } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { Match, Terminal } from "../../api/wire";
import { displayKey, shortcutOf } from "../../commands/keys";
import { handOver, openScreen, selectTerminal } from "../../state/focus";
import { reachable } from "../../state/machines";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { listTerminals, useTerminals } from "../../state/store";
import { revealLine } from "../../terminal";
import { useHistoryQuery } from "../history/useHits";
import { Clipped, closeDialog, counted, Dialog, IconButton, openDialog, toast, toastError } from "../kit";
import { Unreached } from "../machines/Unreached";
import { Excerpt } from "./Excerpt";
import { keyOf, search, useQuery, useSearch, type Hits, type Query } from "./useSearch";

const historyKey = "Alt+H";

const options = [
  { name: "matchCase", label: "Match case", icon: CaseSensitive, key: "Alt+C" },
  { name: "regex", label: "Regular expression", icon: Regex, key: "Alt+R" },
] as const;

export function openSearch(): void {
  openDialog(<Search />);
}

/** The terminals that have matches, in the sidebar's order. */
function grouped(hits: Hits | undefined, terminals: Terminal[]) {
  return terminals.flatMap((terminal) => {
    const own = hits?.get(terminal.id);
    return own ? [{ terminal, ...own }] : [];
  });
}

/** Enter has come before the answer. The keys that follow it wait, too. */
function showFirstOf(query: Query): Promise<void> {
  return handOver(async () => {
    for (const machine of reachable()) {
      const hits = await search(machine, query).catch(() => undefined); // the dialog says why
      const first = grouped(hits, listTerminals())[0]?.matches[0];
      if (first) return show(first);
    }
  });
}

function Search() {
  const query = useQuery();
  const [found, addOlder] = useSearch(query);
  const [chosen, choose] = useState({ key: "", query });
  const groups = grouped(found.hits, useTerminals());
  const keys = groups.flatMap(({ terminal, matches, hasOlder }) => [
    ...matches.map(keyOf),
    ...(hasOlder ? [terminal.id] : []),
  ]);
  const showOlder = async (terminal: string) => {
    const next = await addOlder(terminal);
    if (next) choose({ key: keyOf(next), query });
  };

  const toggle = (name: (typeof options)[number]["name"]) => useQuery.setState({ [name]: !query[name] });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && found.query !== query && !event.nativeEvent.isComposing) {
      event.preventDefault();
      return void showFirstOf(query);
    }
    if (shortcutOf(event) === historyKey) {
      event.preventDefault();
      return searchHistory(query);
    }
    const option = options.find(({ key }) => key === shortcutOf(event));
    if (!option) return;
    event.preventDefault();
    toggle(option.name);
  };

  return (
    <Dialog title="Search all terminals" width={760} bare>
      <Command
        className="search"
        label="Search all terminals"
        shouldFilter={false}
        vimBindings={false}
        value={chosen.query === found.query && keys.includes(chosen.key) ? chosen.key : (keys[0] ?? "")}
        onValueChange={(key) => choose({ key, query: found.query ?? query })}
        onKeyDown={onKeyDown}
      >
        <div className="search-field">
          <SearchIcon size={16} aria-hidden />
          <Command.Input
            autoFocus
            placeholder="Search all terminals"
            value={query.text}
            onValueChange={(text) => useQuery.setState({ text })}
            onFocus={(event) => event.target.select()}
          />
          {options.map(({ name, label, icon, key }) => (
            <IconButton
              key={name}
              icon={icon}
              label={`${label} (${displayKey(key)})`}
              aria-pressed={query[name]}
              onMouseDown={(event) => event.preventDefault()}
              onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
              onClick={() => toggle(name)}
            />
          ))}
        </div>
        <Command.List label="Matches" hidden={keys.length === 0}>
          {groups.map(({ terminal, matches, hasOlder }) => (
            <Command.Group
              key={terminal.id}
              value={terminal.id}
              heading={
                <>
                  <Clipped className="strong" text={nameOf(terminal)} />
                  <span className="muted truncate">{folderName(terminal.project)}</span>
                </>
              }
            >
              {matches.map((match) => (
                <Command.Item key={match.line} value={keyOf(match)} onSelect={() => show(match)}>
                  <span className="search-line">{match.line}</span>
                  <Excerpt match={match} />
                </Command.Item>
              ))}
              {hasOlder && (
                <Command.Item
                  className="search-older"
                  value={terminal.id}
                  onSelect={() => void showOlder(terminal.id).catch(toastError)}
                >
                  Older matches…
                </Command.Item>
              )}
            </Command.Group>
          ))}
        </Command.List>
        <Unreached />
        <div className="search-status">
          <p className={found.error ? "search-error" : ""} role="status">
            {found.error ?? status(found.hits)}
          </p>
          <button type="button" className="link" tabIndex={-1} onClick={() => searchHistory(query)}>
            Look in closed terminals and turns <kbd aria-hidden>{displayKey(historyKey)}</kbd>
          </button>
        </div>
      </Command>
    </Dialog>
  );
}

function status(hits: Hits | undefined): string {
  if (!hits) return "Looks through the scrollback and the screen of every terminal.";
  const all = [...hits.values()];
  const lines = all.reduce((sum, { matches }) => sum + matches.length, 0);
  if (lines === 0) return "No line matches.";
  const count = `${counted(lines, "line")} in ${counted(all.length, "terminal")}`;
  return all.some(({ hasOlder }) => hasOlder) ? `The newest ${count}` : count;
}

function searchHistory(query: Query): void {
  useHistoryQuery.setState(query);
  closeDialog();
  openScreen("history");
}

function show(match: Match): void {
  closeDialog();
  selectTerminal(match.terminal);
  revealLine(match.terminal, match.number);
  if (match.row < 0) toast("That line is in the scrollback behind this full-screen program.");
}
