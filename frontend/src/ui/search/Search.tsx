import "./search.css";

import { Command } from "cmdk";
import { CaseSensitive, Regex, Search as SearchIcon } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { Match, SearchResult, Terminal } from "../../api/wire";
import { displayKey, shortcutOf } from "../../commands/keys";
import { handOver, selectTerminal } from "../../state/focus";
import { baseName, nameOf } from "../../state/names";
import { listTerminals, useTerminals } from "../../state/store";
import { revealLine } from "../../terminal";
import { Clipped, closeDialog, Dialog, IconButton, openDialog, toast, toastError } from "../kit";
import { keyOf, search, useQuery, useSearch, type Query } from "./useSearch";

/** How much of a long line is kept ahead of the match. */
const leadChars = 40;

const options = [
  { name: "matchCase", label: "Match case", icon: CaseSensitive, key: "Alt+C" },
  { name: "regex", label: "Regular expression", icon: Regex, key: "Alt+R" },
] as const;

export function openSearch(): void {
  openDialog(<Search />);
}

/** Each terminal's matches, newest first. */
function grouped(result: SearchResult | undefined, terminals: Terminal[]) {
  return terminals
    .map((terminal) => ({
      terminal,
      matches: result?.matches.filter((match) => match.terminal === terminal.id).reverse() ?? [],
      older: result?.older?.[terminal.id] ?? 0,
    }))
    .filter(({ matches }) => matches.length > 0);
}

/** Enter has come before the answer. The keys that follow it wait, too. */
function showFirstOf(query: Query): Promise<void> {
  return handOver(async () => {
    const result = await search(query).catch(() => undefined); // the dialog says why
    const first = grouped(result, listTerminals())[0]?.matches[0];
    if (first) show(first);
  });
}

function Search() {
  const query = useQuery();
  const [found, addOlder] = useSearch(query);
  const [chosen, choose] = useState({ key: "", query });
  const groups = grouped(found.result, useTerminals());
  const keys = groups.flatMap(({ terminal, matches, older }) => [...matches.map(keyOf), ...(older ? [terminal.id] : [])]);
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
          {groups.map(({ terminal, matches, older }) => (
            <Command.Group
              key={terminal.id}
              value={terminal.id}
              heading={
                <>
                  <Clipped className="strong" text={nameOf(terminal)} />
<span className="muted truncate">{baseName(terminal.project)}</span>
                </>
              }
            >
              {matches.map((match) => (
                <Command.Item key={match.line} value={keyOf(match)} onSelect={() => show(match)}>
                  <span className="search-line">{match.line}</span>
                  <Excerpt match={match} />
                </Command.Item>
              ))}
              {older > 0 && (
                <Command.Item className="search-older" value={terminal.id} onSelect={() => void showOlder(terminal.id).catch(toastError)}>
                  Older matches ({older.toLocaleString("en")})
                </Command.Item>
              )}
            </Command.Group>
          ))}
        </Command.List>
        <p className={`search-status ${found.error ? "search-error" : ""}`} role="status">
          {found.error ?? status(found.result, groups.length)}
        </p>
      </Command>
    </Dialog>
  );
}

function status(result: SearchResult | undefined, terminals: number): string {
  if (!result) return "Looks through the scrollback and the screen of every terminal.";
  const lines = Object.values(result.older ?? {}).reduce((sum, older) => sum + older, result.matches.length);
  if (lines === 0) return "No line matches.";
  return `${lines.toLocaleString("en")} ${lines === 1 ? "line" : "lines"} in ${terminals} ${terminals === 1 ? "terminal" : "terminals"}`;
}

function Excerpt({ match: { text, start, end } }: { match: Match }) {
  const before = [...text.slice(0, start).trimStart()];
  return (
    <span className="truncate">
      {before.length > leadChars && "…"}
      {before.slice(-leadChars).join("")}
      <mark>{text.slice(start, Math.min(end, start + 200))}</mark>
      {text.slice(end, end + 200)}
    </span>
  );
}

function show(match: Match): void {
  closeDialog();
  selectTerminal(match.terminal);
  revealLine(match.terminal, match.row);
  if (match.row < 0) toast("That line is in the scrollback behind this full-screen program.");
}
