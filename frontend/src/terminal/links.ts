// Links open with Ctrl+click (Cmd+click on macOS), so that a click to focus or select opens nothing.
import { WebLinksAddon } from "@xterm/addon-web-links";
import type { IBuffer, IBufferCellPosition, ILink, Terminal } from "@xterm/xterm";
import { call } from "../api/call";
import { openURL, platform } from "../api/system";
import { selectTerminal } from "../state/actions";
import { toastError } from "../state/toasts";
import { findFileRefs } from "./paths";

const maxWrappedRows = 4;
const maxFilesPerRow = 12;

export function addLinks(xterm: Terminal, terminal: string): void {
  const opens = (event: MouseEvent) => (platform === "mac" ? event.metaKey : event.ctrlKey);
  const activate = (event: MouseEvent, url: string) => void (opens(event) && openURL(url).catch(toastError));
  // A hyperlink's text need not be its target, so the hint shows the target.
  const hover = (_: MouseEvent, target: string) =>
    xterm.element?.setAttribute("title", `${platform === "mac" ? "⌘" : "Ctrl"}+click to open ${target}`);
  const leave = () => xterm.element?.removeAttribute("title");

  xterm.loadAddon(new WebLinksAddon(activate, { hover, leave }));
  xterm.options.linkHandler = { activate, hover, leave };

  async function fileLinks(row: number): Promise<ILink[]> {
    const { text, cells } = wrappedLine(xterm.buffer.active, row);
    const refs = findFileRefs(text).filter(({ start, end }) => cells[start]!.y <= row && row <= cells[end - 1]!.y);
    const links = refs.slice(0, maxFilesPerRow).map(async ({ start, end, ...place }): Promise<ILink> => {
      await call("file.open", { terminal, ...place, check: true });
      const open = () =>
        call("file.open", { terminal, ...place }).then((opened) => opened.terminal && selectTerminal(opened.terminal));
      return {
        text: text.slice(start, end),
        range: { start: cells[start]!, end: cells[end - 1]! },
        activate: (event) => void (opens(event) && open().catch(toastError)),
        hover,
        leave,
      };
    });
    return (await Promise.allSettled(links)).flatMap((link) => (link.status === "fulfilled" ? link.value : []));
  }
  xterm.registerLinkProvider({ provideLinks: (row, found) => void fileLinks(row).then(found) });
}

/** The text of the line that a row (from 1) is part of, and the cell of each of its UTF-16 units. */
function wrappedLine(buffer: IBuffer, row: number): { text: string; cells: IBufferCellPosition[] } {
  let y = row;
  while (y > row - maxWrappedRows && buffer.getLine(y - 1)?.isWrapped) y--;
  let text = "";
  const cells: IBufferCellPosition[] = [];
  do {
    const line = buffer.getLine(y - 1);
    for (let x = 1; line && x <= line.length; x++) {
      const cell = line.getCell(x - 1);
      if (cell?.getWidth()) text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x, y });
    }
  } while (buffer.getLine(y++)?.isWrapped && y <= row + maxWrappedRows);
  return { text, cells };
}
