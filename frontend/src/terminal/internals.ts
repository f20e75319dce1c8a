// All that reaches past xterm.js's public API. Its version is pinned, and every browser test fails
// at once if one of these names goes.
import type { Terminal } from "@xterm/xterm";

interface Core {
  _writeBuffer: { _innerWrite: (...args: unknown[]) => void };
  _inputHandler: { parse: (...args: unknown[]) => unknown };
  _viewport: { _sync: (...args: unknown[]) => void; scrollLines: (lines: number) => void };
  _renderService: {
    _renderRows: (...args: unknown[]) => void;
    handleSelectionChanged: (start: unknown, end: unknown, columns: boolean) => void;
    _handleIntersectionChange: (entry: { isIntersecting: boolean }) => void;
  };
}

function coreOf(xterm: Terminal): Core {
  return (xterm as unknown as { _core: Core })._core;
}

/** xterm.js parses and draws from timers of its own, where an exception names no view. */
export function catchAsyncErrors(
  xterm: Terminal,
  failed: { parsing: (error: unknown) => void; drawing: (error: unknown) => void },
): void {
  const catching =
    (work: (...args: unknown[]) => void, caught: (error: unknown) => void) =>
    (...args: unknown[]) => {
      try {
        work(...args);
      } catch (error) {
        caught(error);
      }
    };
  const { _writeBuffer: writes, _renderService: renders } = coreOf(xterm);
  writes._innerWrite = catching(writes._innerWrite.bind(writes), failed.parsing);
  renders._renderRows = catching(renders._renderRows.bind(renders), failed.drawing);
}

/** xterm.js moves its scrollbar for every new line, which costs more than parsing it. Once a write is enough. */
export function moveScrollbarOncePerWrite(xterm: Terminal): void {
  const { _inputHandler: input, _viewport: viewport } = coreOf(xterm);
  const parse = input.parse.bind(input);
  const sync = viewport._sync.bind(viewport);
  const scrollLines = viewport.scrollLines.bind(viewport);
  let parsing = false;
  let due = false;
  const catchUp = () => {
    if (due) sync();
    due = false;
  };
  viewport._sync = (...args) => (parsing ? void (due = true) : sync(...args));
  viewport.scrollLines = (lines) => {
    catchUp();
    scrollLines(lines);
  };
  input.parse = (...args) => {
    parsing = true;
    try {
      return parse(...args);
    } finally {
      parsing = false;
      catchUp();
    }
  };
}

/** After each scroll xterm.js draws every row again for the selection's sake, even with none, and even off screen. */
export function skipEmptySelections(xterm: Terminal): void {
  const renders = coreOf(xterm)._renderService;
  const draw = renders.handleSelectionChanged.bind(renders);
  let drawn = false;
  renders.handleSelectionChanged = (start, end, columns) => {
    const selected = xterm.hasSelection();
    if (selected || drawn) draw(start, end, columns);
    drawn = selected;
  };
}

/** xterm.js learns that it is on screen a frame late, and that frame would show old output. */
export function resumeDrawing(xterm: Terminal): void {
  coreOf(xterm)._renderService._handleIntersectionChange({ isIntersecting: true });
}
