// All that reaches past xterm.js's public API. Its version is pinned, and every browser test fails
// at once if one of these names goes.
import type { IBufferCell, Terminal } from "@xterm/xterm";
import type { Palette } from "./colors";

type Color = { rgba: number };
type Size = { width: number; height: number };

interface Core {
  onWillOpen(listener: () => void): unknown;
  coreService: { decPrivateModes: { cursorStyle?: "block" | "underline" | "bar"; cursorBlink?: boolean } };
  _writeBuffer: { _innerWrite: (...args: unknown[]) => void };
  _viewport: { _sync: () => void; queueSync: () => void };
  _renderService: { setRenderer(renderer: unknown): void; _handleIntersectionChange: () => void };
  _oscLinkService: { getLinkData(id: number): { uri: string } | undefined };
  _themeService: {
    colors: Record<"foreground" | "background" | "cursor" | "selectionBackgroundOpaque", Color> & { ansi: Color[] };
  };
}

function coreOf(xterm: Terminal): Core {
  return (xterm as unknown as { _core: Core })._core;
}

export interface Drawer {
  /** A cell's size in CSS pixels, by which xterm.js places the mouse and the IME. */
  cell(): Size;
  /** Called at most once a frame, and not during synchronized output. */
  draw(): void;
}

const nothing = () => undefined;

/** Opens xterm.js without its own renderer and scrollbar, through the hook that its WebGL addon uses. */
export function openWith(xterm: Terminal, parent: HTMLElement, drawer: Drawer): void {
  const core = coreOf(xterm);
  const sizes = (scale: number) => {
    const cell = { width: drawer.cell().width * scale, height: drawer.cell().height * scale };
    const canvas = { width: cell.width * xterm.cols, height: cell.height * xterm.rows };
    return { cell, canvas, char: { ...cell, top: 0, left: 0 } };
  };
  const renderer = {
    get dimensions() {
      return { css: sizes(1), device: sizes(devicePixelRatio) };
    },
    renderRows: () => drawer.draw(),
    onRequestRedraw: () => ({ dispose: nothing }),
    dispose: nothing,
    clear: nothing,
    handleBlur: nothing,
    handleFocus: nothing,
    handleResize: nothing,
    handleCursorMove: nothing,
    handleCharSizeChanged: nothing,
    handleSelectionChanged: nothing,
    handleDevicePixelRatioChange: nothing,
  };
  core.onWillOpen(() => core._renderService.setRenderer(renderer));
  xterm.open(parent);
  // Its style sheet colours only its scrollbar. To move one makes WebKit restyle the page and decode its fonts again.
  parent.querySelector("style")?.remove();
  // It would learn a frame late that it is back on screen.
  core._renderService._handleIntersectionChange = nothing;
  // It would move its scrollbar for every new line, which costs more than parsing the line.
  core._viewport._sync = core._viewport.queueSync = nothing;
}

/** xterm.js may parse from a timer of its own, where an exception names no view. */
export function catchParseErrors(xterm: Terminal, failed: (error: unknown) => void): void {
  const writes = coreOf(xterm)._writeBuffer;
  const write = writes._innerWrite.bind(writes);
  writes._innerWrite = (...args) => {
    try {
      write(...args);
    } catch (error) {
      failed(error);
    }
  };
}

/** The theme's colours, with what the program has changed. */
export function paletteOf(xterm: Terminal): Palette {
  const { colors } = coreOf(xterm)._themeService;
  const rgb = ({ rgba }: Color) => rgba >>> 8;
  return {
    foreground: rgb(colors.foreground),
    background: rgb(colors.background),
    cursor: rgb(colors.cursor),
    selection: rgb(colors.selectionBackgroundOpaque),
    ansi: colors.ansi.map(rgb),
  };
}

/** The cursor that the program asked for. */
export function cursorOf(xterm: Terminal): { shape: "block" | "underline" | "bar"; blinks: boolean } {
  const { cursorStyle, cursorBlink } = coreOf(xterm).coreService.decPrivateModes;
  return { shape: cursorStyle ?? "block", blinks: cursorBlink ?? xterm.options.cursorBlink ?? false };
}

/** The target of a cell's hyperlink. */
export function linkOf(xterm: Terminal, cell: IBufferCell): string | undefined {
  const id = (cell as unknown as { extended: { urlId: number } }).extended.urlId;
  return id ? coreOf(xterm)._oscLinkService.getLinkData(id)?.uri : undefined;
}
