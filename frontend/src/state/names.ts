import type { Terminal } from "../api/wire";

/** The last part of a path of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** What a terminal is called everywhere in the page. */
export function nameOf(terminal: Terminal): string {
  return terminal.name || terminal.agent || baseName(terminal.command[0] ?? "") || `terminal ${terminal.id}`;
}
