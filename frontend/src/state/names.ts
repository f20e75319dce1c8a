// What terminals are called, and found by.
import { machineOf } from "../api/machines";
import type { Terminal } from "../api/wire";
import type { Findable } from "./match";
import { baseName } from "./paths";
import { stateOf, type Standing } from "./standing";

/** A row, with what tells it from the others of the same name. */
export type Named = Standing & { apart?: string };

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
