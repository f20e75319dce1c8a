import { useEffect, useState } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import type { Match } from "../../api/wire";
import { reachable } from "../../state/machines";
import { requestOf, type Query } from "../search/useSearch";

const typingMs = 150;
/** The newest so many matches of each terminal are listed. */
const hitsEach = 5;

export const useHistoryQuery = create<Query>(() => ({ text: "", regex: false, matchCase: false }));

export interface Hits {
  matches: Match[];
  /** "more" says that older terminals have not been looked at. */
  progress: "searching" | "more" | "whole";
  error?: string;
}

const none: Hits = { matches: [], progress: "searching" };

function together(each: Hits[], wanted: number): Hits {
  const matches = each.flatMap((hits) => hits.matches);
  const searching = each.some(({ progress }) => progress === "searching");
  const progress = matches.length > wanted ? "more" : searching ? "searching" : "whole";
  return { matches: matches.slice(0, wanted), progress, error: each.find(({ error }) => error)?.error };
}

/** The matches in the history as they arrive, until there are `wanted` of them. */
export function useHits(query: Query, wanted: number, version: unknown): Hits {
  const [found, setFound] = useState({ query, hits: none });
  useEffect(() => {
    if (query.text === "") return;
    const abort = new AbortController();
    const each = new Map<string, Hits>();
    const show = (machine: string, hits: Hits) => {
      each.set(machine, hits);
      if (!abort.signal.aborted) setFound({ query, hits: together([...each.values()], wanted) });
    };
    const search = async (machine: string) => {
      let matches: Match[] = [];
      let from: string | undefined;
      do {
        const request = { ...requestOf(query), newest: hitsEach, from };
        const part = await host.callOn(machine, "history.search", request, abort.signal);
        matches = [...matches, ...part.matches];
        from = part.next;
        show(machine, { matches, progress: matches.length > wanted ? "more" : from ? "searching" : "whole" });
      } while (from && matches.length <= wanted);
    };
    const timer = setTimeout(() => {
      for (const machine of reachable()) {
        each.set(machine, none);
        search(machine).catch((error) => show(machine, { matches: [], progress: "whole", error: messageOf(error) }));
      }
    }, typingMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [query, wanted, version]);
  return found.query === query ? found.hits : none;
}
