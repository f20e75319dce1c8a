import { useEffect, useState } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import type { Match, SearchRequest, SearchResult } from "../../api/wire";
import { listTerminals } from "../../state/store";

const typingMs = 100;
/** About how many matches are listed at first. Each terminal gets an equal share. */
const listed = 300;
const olderAtOnce = 100;

export interface Query {
  text: string;
  regex: boolean;
  matchCase: boolean;
}

/** The query is still there when the dialog opens again, to go on to the next match. */
export const useQuery = create<Query>(() => ({ text: "", regex: false, matchCase: false }));

interface Found {
  /** What it is the answer to. */
  query?: Query;
  result?: SearchResult;
  error?: string;
}

export const keyOf = (match: Match) => `${match.terminal}:${match.line}`;

export function search(query: Query, part: Partial<SearchRequest> = {}, signal?: AbortSignal): Promise<SearchResult> {
  const newest = Math.max(3, Math.ceil(listed / Math.max(1, listTerminals().length)));
  const request = { text: query.text, regex: query.regex, ignore_case: !query.matchCase, newest, ...part };
  return host.call("terminal.search", request, signal);
}

/** The matches of the query, or of an earlier one until they arrive; and what adds a terminal's older ones. */
export function useSearch(query: Query): [Found, (terminal: string) => Promise<Match | undefined>] {
  const [found, setFound] = useState<Found>({});
  useEffect(() => {
    if (query.text === "") return setFound({ query });
    const abort = new AbortController();
    const timer = setTimeout(() => {
      search(query, {}, abort.signal).then(
        (result) => setFound({ query, result }),
        (error) => abort.signal.aborted || setFound({ query, error: messageOf(error) }),
      );
    }, typingMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [query]);

  const addOlder = async (terminal: string) => {
    const { result } = found;
    if (!found.query || !result) return;
    // Counting from the oldest match, new output shifts nothing.
    const older = await search(found.query, { terminal, oldest: result.older?.[terminal], newest: olderAtOnce });
    const known = new Set(result.matches.map(keyOf));
    const added = older.matches.filter((match) => !known.has(keyOf(match)));
    const counts = { ...result.older, [terminal]: older.older?.[terminal] ?? 0 };
    const longer = { ...result, matches: [...added, ...result.matches], older: counts };
    setFound((now) => (now === found ? { ...found, result: longer } : now));
    return added.at(-1);
  };
  return [found, addOlder];
}
