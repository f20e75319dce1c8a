import type { Terminal as Xterm } from "@xterm/xterm";
import { platform } from "../api/system";
import type { Terminal } from "../api/wire";
import { usePage } from "../state/store";

type Key = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/** What Shift+Enter sends, where that is not a plain Enter. */
export function shiftEnter(key: Key, row: Pick<Terminal, "agent" | "kitty_keyboard"> | undefined): string | null {
  if (key.key !== "Enter" || !key.shiftKey || key.ctrlKey || key.altKey || key.metaKey) return null;
  if (row?.kitty_keyboard) return "\x1b[13;2u";
  // Agents read Alt+Enter as a new line in their prompt.
  return row?.agent ? "\x1b\r" : null;
}

const controlSymbols = new Map([
  ["/", "\x1f"],
  ["^", "\x1e"],
  ["6", "\x1e"],
]);

/** Ctrl with a symbol, by the character that the layout gives. xterm.js goes by the key's position. */
function controlSymbol({ key, ctrlKey, altKey, metaKey }: Key): string | null {
  return ctrlKey && !altKey && !metaKey ? (controlSymbols.get(key) ?? null) : null;
}

const wordMoves = new Map(Object.entries({ ArrowLeft: "\x1bb", ArrowRight: "\x1bf" }));

/** On macOS Option with an arrow moves by a word, and its shells know only these sequences for that. */
function wordMove({ key, ctrlKey, altKey, shiftKey, metaKey }: Key): string | null {
  return platform === "mac" && altKey && !ctrlKey && !shiftKey && !metaKey ? (wordMoves.get(key) ?? null) : null;
}

/** Ctrl or Alt with a letter of another alphabet means the Latin letter on that key. */
function foreignChord({ key, code, ctrlKey, altKey, shiftKey, metaKey }: Key, kitty = false): string | null {
  const latin = /^Key([A-Z])$/.exec(code)?.[1]?.toLowerCase();
  // On macOS, Option types such letters.
  if (!latin || !/^(?!\p{Script=Latin})\p{L}$/u.test(key) || ctrlKey === altKey || metaKey) return null;
  if (altKey && platform === "mac") return null;
  if (kitty) return `\x1b[${latin.charCodeAt(0)};${1 + Number(shiftKey) + (ctrlKey ? 4 : 2)}u`;
  return ctrlKey ? String.fromCharCode(latin.charCodeAt(0) & 0x1f) : `\x1b${shiftKey ? latin.toUpperCase() : latin}`;
}

/** Adds to xterm.js's own keys. The kitty protocol, where a program has turned it on, names nearly all. */
export function installKeys(xterm: Xterm, terminal: () => string): void {
  xterm.attachCustomKeyEventHandler((event) => {
    const row = usePage.getState().terminals.get(terminal());
    const legacy = row?.kitty_keyboard ? null : (shiftEnter(event, row) ?? controlSymbol(event) ?? wordMove(event));
    const text = foreignChord(event, row?.kitty_keyboard) ?? legacy;
    if (event.isComposing || text === null) return true;
    event.preventDefault();
    if (event.type === "keydown") xterm.input(text);
    return false;
  });
}

const plainKeys = new Map(Object.entries({ Enter: "\r", Backspace: "\x7f", Tab: "\t", Escape: "\x1b" }));
const cursorKeys = new Map(
  Object.entries({ ArrowUp: "A", ArrowDown: "B", ArrowRight: "C", ArrowLeft: "D", Home: "H", End: "F" }),
);
const firstFunctionKeys = new Map(Object.entries({ F1: "P", F2: "Q", F3: "R", F4: "S" }));
const numberedKeys = new Map([
  ...Object.entries({ Insert: 2, Delete: 3, PageUp: 5, PageDown: 6 }),
  ...Object.entries({ F5: 15, F6: 17, F7: 18, F8: 19, F9: 20, F10: 21, F11: 23, F12: 24 }),
]);

/** The bytes of a key that types no text, for the safe view, which must not depend on xterm.js. */
export function encodeKey(press: Key, applicationCursor: boolean): string | null {
  const { key, ctrlKey, altKey, shiftKey, metaKey } = press;
  if (metaKey) return null;
  const move = wordMove(press);
  if (move) return move;
  const modifiers = 1 + Number(shiftKey) + 2 * Number(altKey) + 4 * Number(ctrlKey);

  const letter = cursorKeys.get(key) ?? firstFunctionKeys.get(key);
  if (letter && modifiers > 1) return `\x1b[1;${modifiers}${letter}`;
  if (letter) return (applicationCursor || firstFunctionKeys.has(key) ? "\x1bO" : "\x1b[") + letter;

  // These two paste and copy.
  if (key === "Insert" && (shiftKey || ctrlKey)) return null;
  const number = numberedKeys.get(key);
  if (number) return modifiers > 1 ? `\x1b[${number};${modifiers}~` : `\x1b[${number}~`;

  if (key === "Tab" && shiftKey) return "\x1b[Z";
  const prefix = altKey ? "\x1b" : "";
  const plain = key === "Backspace" && ctrlKey ? "\b" : plainKeys.get(key);
  if (plain) return prefix + plain;
  // Ctrl and Alt together are how Windows reports AltGr, which types text.
  if (ctrlKey && !altKey && /^[a-z@[\\\]_ ]$/i.test(key)) return String.fromCharCode(key.charCodeAt(0) & 0x1f);
  return altKey && !ctrlKey && /^[a-z.]$/i.test(key) ? prefix + key : (foreignChord(press) ?? controlSymbol(press));
}
