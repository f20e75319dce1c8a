// Paths of any system and machine, as the page writes them.
import { machineOf, onMachine, withoutMachine } from "../api/machines";

/** The last part of a path of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A folder's name, and its machine if that is another. */
export function folderName(path: string): string {
  const machine = machineOf(path);
  return machine ? `${baseName(withoutMachine(path))} on ${machine}` : baseName(path);
}

/** A path from inside `folder`, or undefined for one that is not in it. */
export function below(folder: string, path: string): string | undefined {
  const inside = folder !== "" && path.startsWith(folder) && /^([\\/]|$)/.test(path.slice(folder.length));
  return inside ? path.slice(folder.length) : undefined;
}

/** A path as a shell's prompt writes it. */
export function shortPath(path: string, homes: ReadonlyMap<string, string>): string {
  const machine = machineOf(path);
  const rest = below(homes.get(machine) ?? "", path);
  return rest === undefined ? path : onMachine(machine, `~${rest}`);
}

/** A project's folder, with its parent where another project of its machine has the same name. */
export function projectLabel(project: string, projects: string[]): string {
  const path = withoutMachine(project);
  const name = baseName(path);
  const twin = projects.some((other) => other !== project && folderName(other) === folderName(project));
  return twin ? path.split(/[\\/]/).filter(Boolean).slice(-2).join("/") : name || "Other";
}
