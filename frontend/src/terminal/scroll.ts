import type { IMarker, Terminal } from "@xterm/xterm";

/** Puts a buffer line at the top of the viewport. */
export function scrollTo(xterm: Terminal, line: number): void {
  const target = Math.max(0, Math.min(line, xterm.buffer.active.baseY));
  // xterm.js scrolls relative to its scrollbar, which lags after the buffer was replaced. The first
  // step brings the two together.
  for (let step = 0; step < 3 && xterm.buffer.active.viewportY !== target; step++) xterm.scrollToLine(target);
}

/**
 * Keeps a reader's place while a program redraws under synchronized output. Agents erase the
 * scrollback and print it again, which would leave the viewport at the very top.
 */
export function holdScrollDuringRedraws(xterm: Terminal): void {
  let place: { line: number; marker: IMarker | undefined } | undefined;

  xterm.parser.registerCsiHandler({ final: "J" }, ([part]) => {
    const { viewportY, baseY, cursorY } = xterm.buffer.active;
    if (!place && (part === 2 || part === 3) && xterm.modes.synchronizedOutputMode && viewportY < baseY) {
      place = { line: viewportY, marker: xterm.registerMarker(viewportY - baseY - cursorY) };
    }
    return false;
  });
  xterm.parser.registerCsiHandler({ prefix: "?", final: "l" }, (modes) => {
    if (place && modes.includes(2026)) {
      const { line, marker } = place;
      place = undefined;
      scrollTo(xterm, marker && !marker.isDisposed ? marker.line : line);
      marker?.dispose();
    }
    return false;
  });
}
