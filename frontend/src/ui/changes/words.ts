// How a review says what the host tells in codes.
import type { FileChange, Missing, ModeChange, Omission } from "../../api/wire";
import { formatBytes } from "../../state/units";
import { spellHidden } from "./syntax";

export const omissions: Record<Omission, string> = {
  binary: "Binary file",
  huge: "Too large",
  repository: "A repository of its own",
  filtered: "Goes through a git filter that you have not trusted",
  many: "A folder with too many new files",
  unreadable: "Cannot be read",
};

export const missing: Record<Missing, string> = {
  none: "It was not in a git repository, or is from before Berth took checkpoints.",
  slow: "Taking one was too slow, and the agent was not kept waiting.",
  failed: "Git failed to take one, or the host was stopped meanwhile.",
};

const kinds: Record<FileChange["kind"], string> = {
  added: "new",
  modified: "",
  deleted: "deleted",
  renamed: "renamed",
  untracked: "no longer tracked",
};

const modes: Record<ModeChange, string> = {
  executable: "made executable",
  not_executable: "no longer executable",
  link: "now a link",
  file: "no longer a link",
};

/** What happened to a file, apart from its lines. */
export function tagsOf({ kind, mode }: FileChange): string[] {
  const became =
    kind === "added" && mode === "executable"
      ? "executable"
      : kind === "added" && mode === "link"
        ? "link"
        : mode && modes[mode];
  return [kinds[kind], became ?? ""].filter(Boolean);
}

/** Why a file's lines are not shown. */
export function omissionOf({ bytes }: FileChange, why: Omission): string {
  const words = why === "huge" ? "Too large to show" : omissions[why];
  return bytes > 0 && (why === "binary" || why === "huge") ? `${words} (${formatBytes(bytes)})` : words;
}

/** What there is to say of a file that has no changed lines, if its tags leave anything. */
export function withoutLines({ kind }: FileChange): string | undefined {
  if (kind === "untracked") return "Git no longer tracks it. The file is still there.";
  return kind === "added" || kind === "deleted" ? "Empty file" : undefined;
}

/** Whether the host has quoted a path because it is not UTF-8. */
export function isQuoted(path: string): boolean {
  return /^".*\\.*"$/s.test(path);
}

/** A path for a person: "caf\xe9.txt" loses its quotes, and nothing in it can hide the rest. */
export function showPath(path: string): string {
  return spellHidden(isQuoted(path) ? path.slice(1, -1) : path).replaceAll("\n", "‹U+000A›");
}

/** `showPath`, as its folder with the slash, and its name. */
export function splitPath(path: string): [folder: string, name: string] {
  const shown = showPath(path);
  const nameAt = shown.lastIndexOf("/", shown.length - 2) + 1;
  return [shown.slice(0, nameAt), shown.slice(nameAt)];
}

/** A file's whole path, as the host takes it. */
export function joinPath(root: string, path: string): string {
  if (!isQuoted(root) && !isQuoted(path)) return `${root}/${path}`;
  const inner = (part: string) => (isQuoted(part) ? part : JSON.stringify(part)).slice(1, -1);
  return `"${inner(root)}/${inner(path)}"`;
}

/** A turn, by its prompt. */
export function titleOf({ id, prompt }: { id: string; prompt: string }): string {
  return spellHidden(prompt.trim().slice(0, 200).replace(/\s+/g, " ")) || `Turn ${id}`;
}
