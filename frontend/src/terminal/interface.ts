export type ScrollTarget = "top" | "bottom" | "pageUp" | "pageDown";

/** A terminal on screen, in its full view or its safe one. */
export interface TerminalView {
  /** A view never takes the focus by itself, except on a click in it. */
  focus(): void;
  /** Delivers a keydown that was held, as if it were typed here. */
  press(key: KeyboardEvent): void;
  type(text: string): void;
  /** Pastes in brackets, if the program asked for them. */
  paste(text: string): void;
  readonly bracketedPaste: boolean;
  readonly wantsMouse: boolean;
  selectedText(): Promise<string>;
  selectAll(): void;
  scroll(to: ScrollTarget): void;
  /** False if there is no prompt that way. */
  jumpToPrompt(way: -1 | 1): Promise<boolean>;
  /** Selects and returns the output of the prompt that was jumped to, or else of the last command. */
  commandOutput(): Promise<string | undefined>;
}
