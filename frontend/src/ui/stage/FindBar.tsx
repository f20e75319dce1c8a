import type { ISearchOptions, ISearchResultChangeEvent } from "@xterm/addon-search";
import { CaseSensitive, ChevronDown, ChevronUp, Regex, X } from "lucide-react";
import { useEffect, useState, type KeyboardEvent } from "react";
import { focusTerminal } from "../../state/actions";
import { usePage } from "../../state/store";
import { token } from "../../terminal/look";
import { useMount } from "../../terminal/mounts";
import type { View } from "../../terminal/view";
import { IconButton } from "../kit";

/** The search addon counts no further. */
const maxCounted = 1000;

interface Query {
  text: string;
  caseSensitive: boolean;
  regex: boolean;
}

function isValid({ text, regex }: Query): boolean {
  try {
    if (regex) new RegExp(text);
    return true;
  } catch {
    return false;
  }
}

function options({ caseSensitive, regex }: Query): ISearchOptions {
  const decorations = {
    matchBackground: token("match"),
    matchOverviewRuler: token("warning"),
    activeMatchBorder: token("warning"),
    activeMatchColorOverviewRuler: token("accent"),
  };
  return { caseSensitive, regex, decorations };
}

function summary(query: Query, { resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (!query.text) return "";
  if (!isValid(query)) return "Bad pattern";
  if (resultCount >= maxCounted) return `${maxCounted}+`;
  return resultCount === 0 ? "No match" : `${resultIndex + 1} of ${resultCount}`;
}

function close(): void {
  usePage.setState({ finding: null });
  focusTerminal();
}

/** Finds text in one terminal, from the newest output upwards. */
export function FindBar({ id }: { id: string }) {
  const view = useMount(id, (mount) => mount?.view);
  return view && <Finder view={view} />;
}

function Finder({ view }: { view: View }) {
  const [query, setQuery] = useState<Query>({ text: "", caseSensitive: false, regex: false });
  const [results, setResults] = useState({ resultIndex: -1, resultCount: 0 });
  useEffect(() => {
    const listening = view.search.onDidChangeResults(setResults);
    return () => listening.dispose();
  }, [view]);
  useEffect(() => {
    view.xterm.clearSelection();
    if (query.text && isValid(query)) view.search.findPrevious(query.text, options(query));
    return () => view.search.clearDecorations();
  }, [view, query]);

  const find = (way: "findPrevious" | "findNext") => isValid(query) && view.search[way](query.text, options(query));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.nativeEvent.isComposing) find(event.shiftKey ? "findNext" : "findPrevious");
  };
  return (
    <div className="find" role="search" onKeyDown={(event) => event.key === "Escape" && close()}>
      <input
        autoFocus
        aria-label="Find in terminal"
        placeholder="Find"
        spellCheck={false}
        value={query.text}
        onChange={(event) => setQuery({ ...query, text: event.target.value })}
        onFocus={(event) => event.target.select()}
        onKeyDown={onKeyDown}
      />
      <output>{summary(query, results)}</output>
      <IconButton
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={query.caseSensitive}
        onClick={() => setQuery({ ...query, caseSensitive: !query.caseSensitive })}
      />
      <IconButton
        icon={Regex}
        label="Regular expression"
        aria-pressed={query.regex}
        onClick={() => setQuery({ ...query, regex: !query.regex })}
      />
      <IconButton icon={ChevronUp} label="Earlier match (Enter)" onClick={() => find("findPrevious")} />
      <IconButton icon={ChevronDown} label="Later match (Shift+Enter)" onClick={() => find("findNext")} />
      <IconButton icon={X} label="Close find" onClick={close} />
    </div>
  );
}
