import { useEffect, useMemo, useState } from "react";
import { host, messageOf } from "../api/link";
import type { Ops, Topics } from "../api/wire";
import { reachable, useMachineNames } from "./machines";
import { usePage } from "./store";
import type { Answer } from "./useAnswer";

/** The least time between two questions to one machine. */
const paceMs = 300;

type ListOp = { [Op in keyof Ops]: Ops[Op]["response"] extends unknown[] ? Op : never }[keyof Ops];
type List<Op extends ListOp> = Ops[Op]["response"];

export interface Lists<Op extends ListOp> {
  /** What each machine has answered so far. Undefined until this one has. */
  lists?: List<Op>[];
  error?: string;
}

/** A list from every machine, asked again of each when one of its own `topics` changes. None waits for another. */
export function useLists<Op extends ListOp>(op: Op, request: Ops[Op]["request"], topics: (keyof Topics)[]): Lists<Op> {
  const asked = JSON.stringify([request, topics]);
  const [answers, setAnswers] = useState<ReadonlyMap<string, Answer<List<Op>>>>(new Map());
  useEffect(() => {
    const [request, topics] = JSON.parse(asked) as [Ops[Op]["request"], (keyof Topics)[]];
    const abort = new AbortController();
    const versions = new Map<string, string>();
    const busy = new Set<string>();
    const ask = async (machine: string) => {
      busy.add(machine);
      const answer = await host.callOn(machine, op, request, abort.signal).then(
        (data): Answer<List<Op>> => ({ data }),
        (error): Answer<List<Op>> => ({ error: messageOf(error) }),
      );
      if (abort.signal.aborted) return;
      setAnswers((all) => new Map(all).set(machine, { data: all.get(machine)?.data, ...answer }));
      await new Promise((resolve) => setTimeout(resolve, paceMs));
      busy.delete(machine);
      refresh();
    };
    const refresh = () => {
      const state = usePage.getState();
      const machines = abort.signal.aborted ? [] : reachable(state);
      for (const machine of versions.keys()) if (!machines.includes(machine)) versions.delete(machine);
      for (const machine of machines) {
        const version = JSON.stringify(topics.map((name) => state.topicsOn.get(machine)?.[name]));
        if (busy.has(machine) || versions.get(machine) === version) continue;
        versions.set(machine, version);
        void ask(machine);
      }
    };
    const stop = usePage.subscribe(refresh);
    refresh();
    return () => {
      abort.abort();
      stop();
    };
  }, [op, asked]);

  const others = useMachineNames();
  return useMemo(() => {
    const known = ["", ...others].flatMap((machine) => answers.get(machine) ?? []);
    const lists = known.flatMap(({ data }) => (data ? [data] : []));
    return { lists: answers.has("") ? lists : undefined, error: known.find(({ error }) => error)?.error };
  }, [answers, others]);
}
