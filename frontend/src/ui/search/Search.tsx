import "./search.css";

import { Command } from "cmdk";
import { CaseSensitive, Regex, Search as SearchIcon } from "lucide-react";
import { useEffect, useState, type KeyboardEvent } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import type { Match, SearchResult } from "../../api/wire";
import { displayKey, shortcutOf } from "../../commands/keys";
import { baseName, nameOf } from "../../state/names";
import { listTerminals, useTerminals } from "../../state/store";
import { jumpToLine } from "../../terminal/jump";
import { closeDialog, Dialog, IconButton, openDialog, toast } from "../kit";

const typingMs = 100;
/** About how many matches are listed. Each terminal gets an equal share. */
const listed = 300;
/** How much of a long line is kept ahead of the match. */
const leadChars = 40;

/** The query is still there when the dialog opens again, to go on to the next match. */
const useQuery = create(() => ({ text: "", regex: false, matchCase: false }));

const options = [
  { name: "matchCase", label: "Match case", icon: CaseSensitive, key: "Alt+C" },
  { name: "regex", label: "Regular expression", icon: Regex, key: "Alt+R" },
] as const;

export function openSearch(): void {
  openDialog(<Search />);
}

const keyOf = (match: Match) => `${match.terminal}:${match.line}`;

function Search() {
  const query = useQuery();
  const terminals = useTerminals();
  const [found, setFound] = useState<{ result?: SearchResult; error?: string }>({});
  const [chosen, choose] = useState("");

  useEffect(() => {
    if (query.text === "") return setFound({});
    const abort = new AbortController();
    const timer = setTimeout(() => {
      const newest = Math.max(3, Math.ceil(listed / Math.max(1, listTerminals().length)));
      const request = { text: query.text, regex: query.regex, ignore_case: !query.matchCase, newest };
      host.call("terminal.search", request, abort.signal).then(
        (result) => setFound({ result }),
        (error) => abort.signal.aborted || setFound({ error: messageOf(error) }),
      );
    }, typingMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [query]);

  const groups = terminals
    .map((terminal) => ({
      terminal,
      matches: found.result?.matches.filter((m) => m.terminal === terminal.id).reverse() ?? [],
    }))
    .filter(({ matches }) => matches.length > 0);
  const keys = groups.flatMap(({ matches }) => matches.map(keyOf));

  const toggle = (name: (typeof options)[number]["name"]) => useQuery.setState({ [name]: !query[name] });
  const onKeyDown = (event: KeyboardEvent) => {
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
        value={keys.includes(chosen) ? chosen : (keys[0] ?? "")}
        onValueChange={choose}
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
          {groups.map(({ terminal, matches }) => (
            <Command.Group
              key={terminal.id}
              value={terminal.id}
              heading={
                <>
                  <b>{nameOf(terminal)}</b> {baseName(terminal.project)}
                </>
              }
            >
              {matches.map((match) => (
                <Command.Item key={match.line} value={keyOf(match)} onSelect={() => show(match)}>
                  <span className="search-line">{match.line}</span>
                  <Excerpt match={match} />
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        <p className={`search-status ${found.error ? "search-error" : ""}`} role="status">
          {found.error ?? status(found.result, keys.length, groups.length)}
        </p>
      </Command>
    </Dialog>
  );
}

function status(result: SearchResult | undefined, lines: number, terminals: number): string {
  if (!result) return "Looks through the scrollback and the screen of every terminal.";
  if (lines === 0) return "No line matches.";
  const count = `${lines} ${lines === 1 ? "line" : "lines"} in ${terminals} ${terminals === 1 ? "terminal" : "terminals"}`;
  return result.more ? `The newest ${count}. Type more to find older ones.` : count;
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
  jumpToLine(match.terminal, match.row, match.text);
  if (match.row < 0) toast("That line is in the scrollback behind this full-screen program.");
}
