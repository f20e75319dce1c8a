import type { Terminal } from "../../api/wire";
import type { Model } from "../../state/model";

// Every worktree's row asks at every event, so the rows are gone through once for them all.
const indexes = new WeakMap<Model["terminals"], Map<string, Terminal[]>>();

/** The open terminals whose program is a command of the berth.toml at a root. */
export function dutiesAt({ terminals }: Model, root: string): Terminal[] {
  let index = indexes.get(terminals);
  if (!index) {
    index = new Map();
    indexes.set(terminals, index);
    for (const terminal of terminals.values()) {
      const { duty, closing_at } = terminal;
      if (duty && !closing_at) index.set(duty.root, [...(index.get(duty.root) ?? []), terminal]);
    }
  }
  return index.get(root) ?? [];
}

/** The names of the run commands that are running at a root. */
export function runningIn(model: Model, root: string): string[] {
  return dutiesAt(model, root).flatMap(({ duty, status }) => (duty?.name && status === "running" ? [duty.name] : []));
}
