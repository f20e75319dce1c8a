import type { Terminal } from "../api/wire";

/** The last part of a path of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** What a terminal is called everywhere in the page. */
export function nameOf(terminal: Terminal): string {
  return terminal.name || terminal.agent || baseName(terminal.command[0] ?? "") || `terminal ${terminal.id}`;
}

/** A project's folder, with its parent where another project has the same name. */
export function projectLabel(project: string, projects: string[]): string {
  const name = baseName(project);
  const twin = projects.some((other) => other !== project && baseName(other) === name);
  return twin ? project.split(/[\\/]/).filter(Boolean).slice(-2).join("/") : name || "Other";
}
