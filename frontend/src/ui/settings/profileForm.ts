// Between a profile and the texts of its dialog.
import type { Profile } from "../../api/wire";
import { joinWords, splitWords } from "./words";

const lists = ["command", "prompt", "resume"] as const;
const texts = ["extends", "ready", "working", "waiting"] as const;

export type Form = Record<(typeof lists)[number] | (typeof texts)[number] | "env", string>;

export function formOf(profile: Profile): Form {
  const env = Object.entries(profile.env ?? {}).map(([name, value]) => `${name}=${value}`);
  return {
    ...Object.fromEntries(lists.map((key) => [key, joinWords(profile[key])])),
    ...Object.fromEntries(texts.map((key) => [key, profile[key] ?? ""])),
    env: env.join("\n"),
  } as Form;
}

function variablesIn(text: string): Map<string, string> {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return new Map(
    lines.map((line) => {
      const [, name, value] = /^\s*(?:export\s+)?(\w+)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
      if (!name) throw new Error(`“${line.slice(0, 60)}” is not NAME=value.`);
      return [name, value?.replace(/^(["'])(.*)\1$/, "$2") ?? ""];
    }),
  );
}

/** The keys below a profile that the form has changed. Null takes one out. */
export function changesOf(before: Profile, form: Form): Record<string, unknown> {
  if (/^\s*\w+=/.test(form.command))
    throw new Error("No shell reads the command: put its variables under Environment.");
  const was = formOf(before);
  const changes: Record<string, unknown> = {};
  for (const key of lists) if (form[key] !== was[key]) changes[key] = form[key].trim() ? splitWords(form[key]) : null;
  for (const key of texts) if (form[key] !== was[key]) changes[key] = form[key] || null;
  const [old, now] = [variablesIn(was.env), variablesIn(form.env)];
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    if (old.get(name) !== now.get(name)) changes[`env.${name}`] = now.get(name) ?? null;
  }
  return changes;
}
