// From what the dialog holds to the terminals that it starts.
import type { NewRequest, Project } from "../../api/wire";

export interface Draft {
  folder: string;
  /** Names of agents. With none, a shell is started. */
  agents: string[];
  /** How many of each. */
  count: number;
  prompt: string;
  worktree: boolean;
  /** Empty for the suggestion. */
  branch: string;
  /** What new branches start from. Empty for the project's own branch. */
  base: string;
}

export const maxCount = 10;

/** Each agent to start, with what tells its branch from the others'. */
export function launchesOf({ agents, count }: Draft): { agent: string; suffix: string }[] {
  return agents.flatMap((agent) =>
    Array.from({ length: count }, (_, i) => ({
      agent,
      suffix: (agents.length > 1 ? `-${agent}` : "") + (count > 1 ? `-${i + 1}` : ""),
    })),
  );
}

/** Several agents in one checkout would edit each other's files, so they always get worktrees. */
export function usesWorktree(draft: Draft, project: Project): boolean {
  return !project.no_worktree && (draft.worktree || launchesOf(draft).length > 1);
}

function suffixed(branch: string, draft: Draft): string[] {
  return draft.agents.length > 0 ? launchesOf(draft).map(({ suffix }) => branch + suffix) : [branch];
}

const fillers = new Set("a an and at for from in of on please that the to with".split(" "));

/** A prompt's first telling words, as a branch's name. */
export function stemOf(prompt: string): string {
  const words = prompt.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["work"];
  const telling = words.filter((word) => !fillers.has(word));
  return [...(telling.length > 0 ? telling : words).slice(0, 4).join("-")].slice(0, 32).join("").replace(/-$/, "");
}

/** A name made of the prompt's first words, that no branch has. */
export function suggestBranch(draft: Draft, taken: string[]): string {
  const stem = stemOf(draft.prompt);
  // Some file systems ignore case, and git cannot have both "fix" and "fix/login".
  const used = new Set(taken.map((name) => name.toLowerCase().split("/")[0]));
  for (let n = 1; ; n++) {
    const name = n === 1 ? stem : `${stem}-${n}`;
    if (!suffixed(name, draft).some((branch) => used.has(branch.toLowerCase()))) return name;
  }
}

/** A tab's name: the start of the prompt, cut after a sentence or else between words. */
function titleOf(prompt: string): string {
  const text = [...(prompt.trim().split("\n")[0] ?? "").replace(/[\s\p{Cc}]+/gu, " ")];
  if (text.length <= 40) return text.join("").trim();
  const sentences = /^(.{15,40})\. \p{Lu}/u.exec(text.join(""))?.[1];
  return sentences ?? `${text.slice(0, 40).join("").replace(/ \S*$/, "")}…`;
}

export function requestsOf(draft: Draft, project: Project): NewRequest[] {
  const { agents, prompt } = draft;
  const stem = draft.branch.trim().replace(/\s+/g, "-") || suggestBranch(draft, project.branches);
  const branches = usesWorktree(draft, project) ? suffixed(stem, draft) : [];
  const placeOf = (worktree: string | undefined) => {
    const isNew = worktree !== undefined && !project.branches.includes(worktree);
    return { cwd: project.folder, worktree, base: (isNew && draft.base.trim()) || undefined };
  };
  if (agents.length === 0) return [placeOf(branches[0])];
  return launchesOf(draft).map(({ agent }, i) => ({
    ...placeOf(branches[i]),
    agent,
    name: titleOf(prompt),
    prompt: prompt.trim() ? prompt : undefined,
  }));
}
