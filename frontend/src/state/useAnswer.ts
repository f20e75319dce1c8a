import { useEffect, useState } from "react";
import { host, messageOf } from "../api/link";
import { machineOf } from "../api/machines";
import type { Ops } from "../api/wire";
import { reachable } from "./machines";
import { usePage } from "./store";

export interface Answer<T> {
  data?: T;
  error?: string;
  /** The `version` that was asked for, which is an earlier one until the next answer comes. */
  version?: unknown;
}

/**
 * The host's answer to a request that only reads; null asks nothing. It asks again when `version`
 * changes or the host comes back, and keeps the last answer meanwhile. `on` is as in `host.callOn`.
 */
export function useAnswer<Op extends keyof Ops>(
  op: Op,
  request: Ops[Op]["request"] | null,
  version?: unknown,
  on = "",
): Answer<Ops[Op]["response"]> {
  const body = JSON.stringify(request);
  const asked = `${on} ${body}`;
  const { terminal, folder } = (request ?? {}) as { terminal?: string; folder?: string };
  const machine = on || machineOf(terminal ?? folder);
  const known = usePage(({ topics }) => !!topics.machines?.some(({ name }) => name === machine));
  const live = usePage((state) => reachable(state).includes(known ? machine : ""));
  const [last, setLast] = useState<Answer<Ops[Op]["response"]> & { asked?: string }>({});
  useEffect(() => {
    if (body === "null" || !live) return;
    const abort = new AbortController();
    host.callOn(on, op, JSON.parse(body) as Ops[Op]["request"], abort.signal).then(
      (data) => abort.signal.aborted || setLast({ asked, version, data }),
      (error) => abort.signal.aborted || setLast({ asked, version, error: messageOf(error) }),
    );
    return () => abort.abort();
  }, [op, on, body, asked, version, live]);
  if (last.asked === asked) return last;
  return known && !live && body !== "null" ? { error: `${machine} is unreachable.` } : {};
}
