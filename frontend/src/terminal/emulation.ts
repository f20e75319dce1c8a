import type { Terminal } from "@xterm/xterm";
import { widths } from "./widths";

/** Makes an xterm.js read output as the host's model does. It needs `allowProposedApi`. */
export function installEmulation(xterm: Terminal): void {
  xterm.options.vtExtensions = { kittyKeyboard: true };
  xterm.options.quirks = { allowSetCursorBlink: true };
  xterm.unicode.register(widths);
  xterm.unicode.activeVersion = widths.version;
}
