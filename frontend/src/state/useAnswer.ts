import { useEffect, useState } from "react";
import { usePage } from "./store";
import { host, messageOf } from "../api/link";
import type { Ops } from "../api/wire";

export interface Answer<T> {
  data?: T;
  error?: string;
  /** The `version` that was asked for, which is an earlier one until the next answer comes. */
  version?: unknown;
}

/**
 * The host's answer to a request that only reads; null asks nothing. It asks again when `version`
 * changes or the host comes back, and keeps the last answer meanwhile.
 */
export function useAnswer<Op extends keyof Ops>(
  op: Op,
  request: Ops[Op]["request"] | null,
  version?: unknown,
): Answer<Ops[Op]["response"]> {
  const asked = JSON.stringify(request);
  const live = usePage((state) => state.link.state === "live");
  const [last, setLast] = useState<Answer<Ops[Op]["response"]> & { asked?: string }>({});
  useEffect(() => {
    if (asked === "null" || !live) return;
    const abort = new AbortController();
    host.call(op, JSON.parse(asked) as Ops[Op]["request"], abort.signal).then(
      (data) => abort.signal.aborted || setLast({ asked, version, data }),
      (error) => abort.signal.aborted || setLast({ asked, version, error: messageOf(error) }),
    );
    return () => abort.abort();
  }, [op, asked, version, live]);
  return last.asked === asked ? last : {};
}
