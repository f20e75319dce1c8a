import { useEffect, useState } from "react";
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import type { Match } from "../../api/wire";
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

/** The matches in the history as they arrive, until there are `wanted` of them. */
export function useHits(query: Query, wanted: number, version: unknown): Hits {
  const [found, setFound] = useState({ query, hits: none });
  useEffect(() => {
    if (query.text === "") return;
    const abort = new AbortController();
    const show = (hits: Hits) => abort.signal.aborted || setFound({ query, hits });
    const search = async () => {
      let matches: Match[] = [];
      let from: string | undefined;
      do {
        const part = await host.call("history.search", { ...requestOf(query), newest: hitsEach, from }, abort.signal);
        matches = [...matches, ...part.matches];
        from = part.next;
        const progress = matches.length > wanted ? "more" : from ? "searching" : "whole";
        show({ matches: matches.slice(0, wanted), progress });
      } while (from && matches.length <= wanted);
    };
    const fail = (error: unknown) => show({ matches: [], progress: "whole", error: messageOf(error) });
    const timer = setTimeout(() => void search().catch(fail), typingMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [query, wanted, version]);
  return found.query === query ? found.hits : none;
}
