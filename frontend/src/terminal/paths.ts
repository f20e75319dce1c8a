// Paths as they appear in output, and as they are typed to a program.

export interface FileRef {
  path: string;
  line?: number;
  column?: number;
  /** Where it stands in the text; `end` is exclusive. */
  start: number;
  end: number;
}

const letters = String.raw`[\p{L}\p{N}_.~@+$\\/-]`;
// Web frameworks name folders and files like `[id]`, `[[...all]]`, `(shop)` and `(.)photo`.
const word = String.raw`\p{L}[\p{L}\p{N}_=-]*`;
const bracketed = String.raw`\[\[?(?:\.{3})?${word}\]\]?(?=[\\/.])|\((?:${word}|\.{1,3})\)(?=[\\/\p{L}(])`;
// A path, then `:12`, `:12:5`, `(12,5)`, or Python's `", line 12`.
const reference = new RegExp(
  String.raw`((?:\b[A-Za-z]:[\\/])?(?:${letters}|${bracketed})+)(?::(\d+)(?::(\d+))?|\((\d+),(\d+)\)|", line (\d+))?`,
  "gu",
);

/** Web addresses, without the signs of the sentence around them. */
export function findURLs(text: string): { start: number; end: number }[] {
  return [...text.matchAll(/\bhttps?:\/\/(?:[^\s"'`<>()[\]{}│]|\([^\s()]*\)|\[[^\s[\]]*\])+/gi)].map((match) => ({
    start: match.index,
    end: match.index + match[0].replace(/[.,:;!?*]+$/, "").length,
  }));
}

/** What may name a file. Only the host can say whether it does. */
export function findFileRefs(text: string): FileRef[] {
  const outsideURLs = text.replace(/\b[a-z]{2,16}:\/\/\S+/g, (url) => " ".repeat(url.length));
  return [...outsideURLs.matchAll(reference)].flatMap((match) => {
    const [whole, name = "", ...numbers] = match;
    const [line, column] = numbers.filter(Boolean).map(Number);
    const path = line === undefined ? name.replace(/\.+$/, "") : name;
    if (!/\p{L}/u.test(path) || (line === undefined && !/[\\/].|\.\p{L}\w*$/u.test(path))) return [];
    return { path, line, column, start: match.index, end: match.index + (line === undefined ? path : whole).length };
  });
}

/** A path as one word for a shell, with nothing in it that could run or act as a key. */
export function quotePath(path: string, windows: boolean): string {
  if (windows) {
    if (/^[\w:\\./-]+$/.test(path)) return path;
    // cmd knows only double quotes, in which PowerShell and Git Bash expand these two.
    return /[$`]/.test(path) ? `'${path.replace(/['‘’]/g, "$&$&")}'` : `"${path}"`;
  }
  if (/^[\w@%+=:,./-]+$/.test(path)) return path;
  if (!/[\x00-\x1f\x7f]/.test(path)) return `'${path.replaceAll("'", `'\\''`)}'`;
  const escaped = path.replace(/[\x00-\x1f\x7f'\\]/g, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `$'${escaped}'`;
}
