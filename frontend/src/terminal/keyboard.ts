import type { Terminal } from "../api/wire";
import type { KeyPress } from "../commands/keys";

/** What Shift+Enter sends, where that is not a plain Enter. */
export function shiftEnter(key: KeyPress, row: Pick<Terminal, "agent" | "kitty_keyboard"> | undefined): string | null {
  if (key.key !== "Enter" || !key.shiftKey || key.ctrlKey || key.altKey || key.metaKey) return null;
  if (row?.kitty_keyboard) return "\x1b[13;2u";
  // Agents read Alt+Enter as a new line in their prompt.
  return row?.agent ? "\x1b\r" : null;
}

const namedKeys: Record<string, string> = {
  Enter: "\r",
  Backspace: "\x7f",
  Tab: "\t",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
  ArrowDown: "\x1b[B",
  ArrowRight: "\x1b[C",
  ArrowLeft: "\x1b[D",
  Home: "\x1b[H",
  End: "\x1b[F",
  Delete: "\x1b[3~",
  PageUp: "\x1b[5~",
  PageDown: "\x1b[6~",
};

/** The bytes of a key that types no text, for the safe view, which must not depend on xterm.js. */
export function encodeKey({ key, ctrlKey, altKey, shiftKey, metaKey }: KeyPress): string | null {
  if (metaKey) return null;
  if (key === "Tab" && shiftKey) return "\x1b[Z";
  const prefix = altKey ? "\x1b" : "";
  if (Object.hasOwn(namedKeys, key)) return prefix + namedKeys[key];
  if (ctrlKey && !altKey && /^[a-z@[\\\]^_ ]$/i.test(key)) return String.fromCharCode(key.charCodeAt(0) & 0x1f);
  return altKey && !ctrlKey && /^[a-z.]$/i.test(key) ? prefix + key : null;
}
