import * as wire from "../api/wire";
import type { Screen, TextRun } from "../api/wire";
import { terminalColors } from "../state/schemes";
import { usePage, watch } from "../state/store";
import { Channel } from "./channel";
import { colorsOf, css, legible, paletteFrom, type Palette } from "./colors";
import type { TerminalView } from "./interface";
import { encodeKey, shiftEnter } from "./keyboard";
import { lookKey, viewOptions } from "./look";
import { replay } from "./replay";
import { cut } from "./rows";

const lineHeight = 1.3;

/** The host's screen as plain elements, still taking keys. It uses neither xterm.js nor the canvas, one of which broke. */
export class Safe implements TerminalView {
  readonly wantsMouse = false;
  private readonly text = document.createElement("pre");
  private readonly field = document.createElement("textarea");
  /** Ten letters, by which the font is measured. */
  private readonly ruler = document.createElement("span");
  private readonly resizes = new ResizeObserver(() => this.use());
  private readonly channel: Channel;
  private readonly stopWatching: () => void;
  private screen: Screen | undefined;
  private cols = 0;

  constructor(
    private readonly terminal: string,
    private readonly holder: HTMLElement,
  ) {
    const { text, field, ruler } = this;
    Object.assign(field, {
      className: "sr-only",
      ariaLabel: "Terminal input",
      autocapitalize: "off",
      spellcheck: false,
    });
    Object.assign(ruler, { className: "safe-ruler", textContent: "W".repeat(10) });
    holder.append(text, ruler, field);
    holder.onclick = () => getSelection()?.isCollapsed !== false && this.focus();
    field.onkeydown = (event) => this.keyDown(event);
    field.onblur = () => this.channel.endLine();
    field.oninput = (event) => (event as InputEvent).isComposing || this.sendTyped();
    field.addEventListener("compositionend", () => this.sendTyped());
    this.channel = new Channel(terminal, () => ({ safe: "1", screen: "1" }), {
      opened: () => this.use(),
      message: ({ screen, cols = 0 }) => {
        if (!screen) return;
        [this.screen, this.cols] = [screen, cols];
        this.draw();
      },
    });
    this.stopWatching = watch(lookKey, () => {
      const { fontSize, fontFamily } = viewOptions();
      holder.style.font = `${fontSize}px / ${lineHeight} ${fontFamily}`;
      this.draw();
    });
    this.resizes.observe(holder);
    this.resizes.observe(ruler);
  }

  get bracketedPaste(): boolean {
    return this.screen?.bracketed_paste ?? false;
  }

  focus(): void {
    this.field.focus();
  }

  press(key: KeyboardEvent): void {
    replay(key, this.field, (text) => this.type(text));
  }

  type(text: string): void {
    this.channel.input(text);
  }

  paste(text: string): void {
    const lines = text.replace(/\r?\n/g, "\r");
    this.type(this.bracketedPaste ? `\x1b[200~${lines}\x1b[201~` : lines);
  }

  selectedText(): Promise<string> {
    return Promise.resolve(getSelection()?.toString() ?? "");
  }

  selectAll(): void {
    getSelection()?.selectAllChildren(this.text);
  }

  // There is only the screen here.
  scroll(): void {}

  jumpToPrompt(): Promise<boolean> {
    return Promise.resolve(false);
  }

  commandOutput(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  dispose(): void {
    this.channel.close();
    this.stopWatching();
    this.resizes.disconnect();
    this.holder.replaceChildren();
  }

  private keyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const row = usePage.getState().terminals.get(this.terminal);
    const applicationCursor = this.screen?.application_cursor ?? false;
    const bytes = shiftEnter(event, row) ?? encodeKey(event, applicationCursor);
    if (bytes === null) return;
    event.preventDefault();
    this.type(bytes);
  }

  private sendTyped(): void {
    this.type(this.field.value);
    this.field.value = "";
  }

  private use(): void {
    const { width, height } = this.ruler.getBoundingClientRect();
    if (width === 0 || document.hidden) return;
    const { clientWidth, clientHeight } = this.holder;
    this.channel.send({
      type: "use",
      cols: Math.floor((10 * clientWidth) / width),
      rows: Math.floor(clientHeight / height),
    });
  }

  private draw(): void {
    const { screen } = this;
    if (!screen) return;
    const { topics, theme } = usePage.getState();
    const colors = terminalColors(topics.settings, theme);
    const palette = paletteFrom(colors);
    const rows = screen.rows.map(({ runs = [] }, y) => {
      const cursor = y === screen.cursor_row ? Math.min(screen.cursor_column, this.cols - 1) : undefined;
      const row = document.createElement("div");
      for (const { run, x } of cut(runs, cursor === undefined ? [] : [cursor, cursor + 1])) {
        row.append(spanOf(run, palette, colors.minimumContrast, x === cursor));
      }
      return row;
    });
    this.text.replaceChildren(...rows);
  }
}

function spanOf(run: TextRun, palette: Palette, contrast: number, cursor: boolean): HTMLElement {
  const { style = 0, underline } = run;
  const [text, ground] = cursor ? [palette.background, palette.cursor] : colorsOf(run, palette);
  const span = document.createElement("span");
  span.textContent = run.text;
  span.toggleAttribute("data-cursor", cursor);
  Object.assign(span.style, {
    width: `${run.cells}ch`,
    color: css(style & wire.StyleInvisible ? ground : legible(text, ground, contrast)),
    background: ground === palette.background ? "" : css(ground),
    fontWeight: style & wire.StyleBold ? "bold" : "",
    fontStyle: style & wire.StyleItalic ? "italic" : "",
    textDecoration: underline ? "underline" : "",
  });
  return span;
}
