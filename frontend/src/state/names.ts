import { machineOf, onMachine, withoutMachine } from "../api/machines";
import type { Machine, Terminal } from "../api/wire";
import type { Findable } from "./match";
import { formatMoment } from "./units";

/** The last part of a path of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A folder's name, and its machine if that is another. */
export function folderName(path: string): string {
  const machine = machineOf(path);
  return machine ? `${baseName(withoutMachine(path))} on ${machine}` : baseName(path);
}

export type Away = "connecting" | "unreachable";

/** Why a machine's terminals can't be used now, if they can't. */
export function awayOf({ status, problem }: Machine): Away | undefined {
  return status !== "connected" ? status : problem ? "unreachable" : undefined;
}

/** A row, with what tells it from the others of the same name, and whether its machine is away. */
export type Named = Terminal & { apart?: string; away?: Away };

/** What a terminal is called everywhere in the page. */
export function nameOf(terminal: Named): string {
  const { id, name, apart, profile, agent, foreground, resumable, status, command } = terminal;
  if (name) return apart ? `${name} · ${apart}` : name;
  const runs =
    (agent && profile) || agent || foreground || (status !== "running" && resumable) || baseName(command[0] ?? "shell");
  // The id tells five shells apart, and is what the command line knows them by.
  return `${runs} ${id}`;
}

/** Marks the rows that share a name, as agents with one prompt do: by their agent, or else by their id. */
export function tellApart(rows: Map<string, Named>): void {
  const key = ({ name, agent, resumable }: Terminal) => `${agent || resumable || ""} ${name}`;
  const names = new Map<string, number>();
  const keys = new Map<string, number>();
  for (const row of rows.values()) {
    names.set(row.name, (names.get(row.name) ?? 0) + 1);
    keys.set(key(row), (keys.get(key(row)) ?? 0) + 1);
  }
  for (const row of rows.values()) {
    const agent = keys.get(key(row)) === 1 && (row.agent || row.resumable);
    const apart = row.name && names.get(row.name) !== 1 ? agent || `#${row.id}` : undefined;
    if (apart !== row.apart) rows.set(row.id, { ...row, apart });
  }
}

/** What an agent puts before its title to show its state: a spinner, a star, or Codex's blinking call. */
const stateInTitle = /^(?:[\p{So}\s]|\[ . \] Action Required(?: \|)?)+/u;

/** A terminal's title, less what its row says already: an agent's state, and that agent's own name. */
export function topicOf({ agent, title }: Pick<Terminal, "agent" | "title">): string {
  if (!agent) return title;
  const topic = title.replace(stateInTitle, "");
  return topic.toLowerCase().replace(/ (code|cli)$/, "") === agent ? "" : topic;
}

/** What the filter and the palette find a terminal by. */
export function findable(terminal: Terminal, branch = ""): Findable {
  const { id, project, agent, profile, title } = terminal;
  const words = [
    baseName(project),
    machineOf(id),
    agent,
    profile,
    stateOf(terminal),
    branch,
    title.slice(0, 200),
    `#${id}`,
  ];
  return { label: nameOf(terminal), words: words.join(" ") };
}

/**
 * One word for a terminal. How a turn ended stays in sight until the next one, and how a command ended
 * only until it is seen. A command is "running", so that a dev server is not counted among the agents at work.
 */
export function stateOf({ status, state, exit_code, outcome, of_command, away }: Named) {
  if (away) return "unreachable";
  if (status === "exited") return exit_code ? "failed" : status;
  if (state === "working" && of_command) return "running";
  if (state === "working" || state === "waiting") return state;
  if (outcome && outcome !== "ok" && (state === "done" || !of_command)) return outcome;
  return state === "done" ? state : status === "running" ? "idle" : status;
}

/** When what `stateOf` tells began. A glance changes the state, but not the age of a turn's end. */
export function sinceOf({ state, state_since, turn_ended_at }: Terminal): number {
  return Date.parse((state === "idle" && turn_ended_at) || state_since);
}

/** What a terminal last said: its question while it waits, else the start of its last message. */
export function lastWords({ question, last_message }: Terminal): string | undefined {
  return question || last_message;
}

/** `stateOf`, with the exit code or the end of the limit. */
export function stateInFull(terminal: Named): string {
  const { status, exit_code, limited_until, away } = terminal;
  if (away) return away;
  const state = stateOf(terminal);
  if (terminal.over_memory) return "paused";
  if (terminal.duty?.first && status === "running") return "setting up";
  if (terminal.duty?.first && state === "failed") return "setup failed";
  if (state === "failed" && status === "exited") return `exit ${exit_code}`;
  if (state !== "limited" || !limited_until) return state;
  return Date.parse(limited_until) > Date.now() ? `limited until ${formatMoment(limited_until)}` : "limit ended";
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
