// Another machine's terminal keeps its last screen, in this machine's host, for when it is unreachable.
import { host } from "../api/link";
import { machineOf } from "../api/machines";
import type { ScreenRow } from "../api/wire";
import { watch } from "../state/store";

interface Shown {
  /** The screen, if the view has had one from the terminal itself. */
  live(): ScreenRow[] | undefined;
  recall(rows: ScreenRow[]): void;
}

// The terminal then has no last screen, or an older one.
const ignore = () => undefined;

/** Follows one view, and returns what ends that. */
export function keepLastScreen(terminal: string, view: Shown): () => void {
  if (!machineOf(terminal)) return ignore;
  const ending = new AbortController();
  const keep = () => {
    const rows = view.live();
    if (rows) host.call("machine.keep-screen", { terminal, rows }).catch(ignore);
  };
  const recall = async () => {
    const { rows } = await host.call("machine.last-screen", { terminal }, ending.signal);
    if (rows && !ending.signal.aborted && !view.live()) view.recall(rows);
  };
  const stop = watch(
    ({ terminals, link }) => link.state === "live" && !!terminals.get(terminal)?.away,
    (away) => void (away && (view.live() ? keep() : recall().catch(ignore))),
  );
  addEventListener("blur", keep, { signal: ending.signal });
  return () => {
    if (ending.signal.aborted) return;
    keep();
    stop();
    ending.abort();
  };
}
