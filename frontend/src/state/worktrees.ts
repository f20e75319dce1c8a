// What the page knows of a worktree, by its root.
import type { GitStatus, Terminal } from "../api/wire";
import { openRows, type Model } from "./model";
import { below } from "./paths";

/** Its terminals that have a tab, oldest first. */
export function terminalsIn({ terminals }: Model, root: string): Terminal[] {
  return openRows(terminals).filter(({ cwd }) => below(root, cwd) !== undefined);
}

// Every worktree's row asks at every change of the page.
const byRoot = new WeakMap<object, Map<string, GitStatus>>();

/** Git is asked only about a worktree that has a terminal. */
export function statusAt({ topics: { git } }: Model, root: string): GitStatus | undefined {
  if (!git) return undefined;
  if (!byRoot.has(git)) byRoot.set(git, new Map(Object.values(git).map((status) => [status.root, status])));
  return byRoot.get(git)?.get(root);
}

/** The terminal of its agent: one that runs, or else one that did. */
export function agentIn(model: Model, root: string): Terminal | undefined {
  const all = terminalsIn(model, root);
  return (
    all.find(({ agent, status }) => agent && status === "running") ?? all.findLast((row) => row.resumable || row.agent)
  );
}

/** The roots of the attempts that share a key, in the order of their names. */
export function attemptsOf({ topics }: Model, key: string): string[] {
  const roots = Object.entries(topics.attempts ?? {}).flatMap(([root, other]) => (other === key ? root : []));
  return roots.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

/** The keys that several worktrees share. */
export function attemptSets({ topics }: Model): string[] {
  const keys = Object.values(topics.attempts ?? {});
  return [...new Set(keys.filter((key, i) => keys.indexOf(key) < i))];
}
