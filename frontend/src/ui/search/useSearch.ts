import { useEffect, useState } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Match, SearchRequest } from "../../api/wire";
import { reachable } from "../../state/machines";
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

/** By terminal: its matches that are listed, newest first, and whether it has older ones. */
export type Hits = ReadonlyMap<string, { matches: Match[]; hasOlder: boolean }>;

interface Found {
  /** What it is the answer to. */
  query?: Query;
  hits?: Hits;
  error?: string;
}

export const keyOf = (match: Match) => `${match.terminal}:${match.line}`;

export function requestOf({ text, regex, matchCase }: Query): SearchRequest {
  return { text, regex, ignore_case: !matchCase };
}

function share(): number {
  return Math.max(3, Math.ceil(listed / Math.max(1, listTerminals().length)));
}

/** Finds up to `each` matches in every terminal of a machine. */
export async function search(machine: string, query: Query, each = share(), signal?: AbortSignal): Promise<Hits> {
  // One more than is listed tells whether there are older ones.
  const { matches } = await host.callOn(machine, "terminal.search", { ...requestOf(query), newest: each + 1 }, signal);
  const hits = new Map<string, { matches: Match[]; hasOlder: boolean }>();
  for (const match of matches.toReversed()) {
    const own = hits.get(match.terminal) ?? { matches: [], hasOlder: false };
    hits.set(match.terminal, own);
    if (own.matches.length < each) own.matches.push(match);
    else own.hasOlder = true;
  }
  return hits;
}

/** The matches of the query, or of an earlier one until they arrive; and what adds a terminal's older ones. */
export function useSearch(query: Query): [Found, (terminal: string) => Promise<Match | undefined>] {
  const [found, setFound] = useState<Found>({});
  useEffect(() => {
    if (query.text === "") return setFound({ query });
    const abort = new AbortController();
    const timer = setTimeout(() => {
      // Each machine's matches are listed as they come. The first to answer replaces those of the last query.
      let all: Found = { query };
      for (const machine of reachable()) {
        search(machine, query, share(), abort.signal).then(
          (hits) => setFound((all = { ...all, hits: new Map([...(all.hits ?? []), ...hits]) })),
          (error) => abort.signal.aborted || setFound((all = { ...all, error: messageOf(error) })),
        );
      }
    }, typingMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [query]);

  const addOlder = async (terminal: string) => {
    const shown = found.hits?.get(terminal)?.matches.length;
    if (!found.query || !shown) return;
    const longer = (await search(machineOf(terminal), found.query, shown + Math.max(olderAtOnce, shown))).get(terminal);
    if (!longer) throw new Error("There are too many matches to list more. Type more of the line.");
    setFound((now) => (now === found ? { ...found, hits: new Map(found.hits).set(terminal, longer) } : now));
    return longer.matches[shown];
  };
  return [found, addOlder];
}
