// Shortcuts as text, such as "Ctrl+Shift+T": modifiers in the order Ctrl, Alt, Shift, Cmd, then one key.
import { platform } from "../api/system";
import type { Settings } from "../api/wire";
import type { Command } from "./table";

const modifiers = ["Ctrl", "Alt", "Shift", "Cmd"];

const aliases: Record<string, string> = {
  control: "Ctrl",
  option: "Alt",
  meta: "Cmd",
  super: "Cmd",
  command: "Cmd",
  escape: "Esc",
  return: "Enter",
  plus: "=",
  minus: "-",
  pageup: "PageUp",
  pagedown: "PageDown",
  arrowup: "Up",
  arrowdown: "Down",
  arrowleft: "Left",
  arrowright: "Right",
  " ": "Space",
};

/** What is printed on the keys whose character changes with Shift. */
const unshifted: Record<string, string> = {
  Comma: ",",
  Period: ".",
  Slash: "/",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  BracketLeft: "[",
  BracketRight: "]",
  Minus: "-",
  Equal: "=",
  Backquote: "`",
};

function keyName(name: string): string {
  const lower = name.toLowerCase();
  return aliases[lower] ?? lower.charAt(0).toUpperCase() + lower.slice(1);
}

/** The one spelling of a shortcut, however it was written. */
export function normalize(shortcut: string, mac = platform === "mac"): string {
  const parts = shortcut
    .split("+")
    .map((part) => keyName(part.trim()))
    .flatMap((part) => (part !== "Mod" ? part : mac ? "Cmd" : ["Ctrl", "Shift"]));
  const held = modifiers.filter((modifier) => parts.includes(modifier));
  return [...held, ...parts.filter((part) => !modifiers.includes(part))].join("+");
}

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/** The shortcut that a key press spells, or "" for a modifier alone. */
export function shortcutOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }: KeyPress): string {
  if (["Control", "Alt", "AltGraph", "Shift", "Meta"].includes(key)) return "";
  // A Latin letter follows the keyboard's layout. Other characters go by the key's place, so that
  // shortcuts work with Shift, with Option and in a Cyrillic layout.
  const byPlace = /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? unshifted[code];
  const name = /^[a-z]$/i.test(key) ? key : (byPlace ?? key);
  const held = [ctrlKey, altKey, shiftKey, metaKey];
  return [...modifiers.filter((_, i) => held[i]), keyName(name)].join("+");
}

/** Whether shells, editors or agents need this key, so that no command may have it. */
export function belongsToPrograms(shortcut: string): boolean {
  if (/^(Shift\+)?F\d+$/.test(shortcut) || shortcut === "Shift+Insert") return false;
  return /^(Shift\+)?[^+]+$/.test(shortcut) || /^Ctrl\+([A-Z[\]\\]|Space)$/.test(shortcut);
}

function defaultKey({ key }: Pick<Command, "key">, mac = platform === "mac"): string {
  return normalize((typeof key === "object" ? (mac ? key.mac : key.other) : key) ?? "", mac);
}

/** The user's bindings, without those that the host has found to have no effect. */
export function workingKeys(settings: Settings | undefined): Record<string, string> {
  const dead = settings?.dead_keys?.map(({ command }) => command) ?? [];
  return Object.fromEntries(Object.entries(settings?.keys ?? {}).filter(([id]) => !dead.includes(id)));
}

/**
 * The shortcut of each command that has one. `overrides` is config.toml's, where "" unbinds. A key
 * that the user gave to one command is taken from the command that had it by default.
 */
export function bindings(
  commands: Pick<Command, "id" | "key">[],
  overrides: Record<string, string> = {},
  mac = platform === "mac",
): Map<string, string> {
  const bound = new Map<string, string>();
  const taken = new Set([""]);
  const bind = (id: string, shortcut: string) => {
    if (taken.has(shortcut) || belongsToPrograms(shortcut)) return;
    taken.add(shortcut);
    bound.set(id, shortcut);
  };
  for (const { id } of commands) bind(id, normalize(overrides[id] ?? "", mac));
  for (const command of commands) {
    if (!bound.has(command.id) && overrides[command.id] !== "") bind(command.id, defaultKey(command, mac));
  }
  return bound;
}

const macSymbols: Record<string, string> = { Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Cmd: "⌘", Enter: "↩" };
const arrows: Record<string, string> = { Up: "↑", Down: "↓", Left: "←", Right: "→" };

/** A shortcut as this system writes it. */
export function displayKey(shortcut: string, mac = platform === "mac"): string {
  const parts = shortcut.split("+").map((part) => arrows[part] ?? part);
  return mac ? parts.map((part) => macSymbols[part] ?? part).join("") : parts.join("+").replace("Cmd", "Super");
}

/** Sends what is written in a field of several lines. */
export const submitKey = platform === "mac" ? "Cmd+Enter" : "Ctrl+Enter";
