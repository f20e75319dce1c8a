// All that the rest of the page may know of a terminal's view.
import type { Decision } from "../api/wire";
import { jumpToLine } from "./jump";
import type { Trouble } from "./mount";
import { mountOf, useMount, viewOf as fullViewOf } from "./mounts";

export { onViewsChanged, showTerminal, tendViews as startViews } from "./mounts";
export type { Trouble };

export interface TerminalView {
  /** A view never takes the focus by itself, except on a click in it. */
  focus(): void;
  hasFocus(): boolean;
  /** Delivers a keydown that was held, as if it were typed here. */
  press(key: KeyboardEvent): void;
  type(text: string): void;
  /** Pastes in brackets, if the program asked for them. */
  paste(text: string): void;
  readonly bracketedPaste: boolean;
  readonly wantsMouse: boolean;
  selectedText(): Promise<string>;
  selectAll(): void;
  scroll(to: "top" | "bottom" | "pageUp" | "pageDown"): void;
  /** False if there is no prompt that way. */
  jumpToPrompt(way: -1 | 1): Promise<boolean>;
  /** Selects and returns the output of the prompt that was jumped to, or else of the last command. */
  commandOutput(): Promise<string | undefined>;
}

/** The view of a terminal that is on screen. */
export function viewOf(id: string | null | undefined): TerminalView | undefined {
  const field = document.querySelector<HTMLTextAreaElement>(
    `[data-pane="${CSS.escape(id ?? "")}"] [data-keys] textarea`,
  );
  if (!id || !field) return undefined;
  const xterm = fullViewOf(id)?.xterm;
  const type = (text: string) => {
    if (xterm) return xterm.input(text);
    field.value = text;
    field.dispatchEvent(new InputEvent("input", { bubbles: true }));
  };
  return {
    focus: () => field.focus(),
    hasFocus: () => document.activeElement === field,
    press(key) {
      const unhandled = field.dispatchEvent(new KeyboardEvent("keydown", key));
      if (unhandled && [...key.key].length === 1 && !key.ctrlKey && !key.metaKey) type(key.key);
      field.dispatchEvent(new KeyboardEvent("keyup", key));
    },
    type,
    paste: (text) => (xterm ? xterm.paste(text) : type(text)),
    bracketedPaste: xterm?.modes.bracketedPasteMode ?? false,
    wantsMouse: (xterm?.modes.mouseTrackingMode ?? "none") !== "none",
    selectedText: () => Promise.resolve(xterm?.getSelection() || (getSelection()?.toString() ?? "")),
    selectAll: () => xterm?.selectAll(),
    scroll(to) {
      if (to === "top") xterm?.scrollToTop();
      else if (to === "bottom") xterm?.scrollToBottom();
      else xterm?.scrollPages(to === "pageUp" ? -1 : 1);
    },
    jumpToPrompt: () => Promise.resolve(false),
    commandOutput: () => Promise.resolve(undefined),
  };
}

/** Scrolls to a line and selects it, now or when the terminal is next shown. */
export function revealLine(id: string, line: number): void {
  jumpToLine(id, line, "", { focus: false });
}

/** A person's Retry. */
export async function retryView(id: string): Promise<Decision | undefined> {
  return mountOf(id)?.retry();
}

/** Why a terminal has the safe view, if it has. */
export function useTrouble(id: string): Trouble | undefined {
  return useMount(id, (mount) => mount?.trouble);
}
