// What can be opened in a terminal's text: hyperlinks, web addresses and files.
import { host } from "../api/link";
import { machineOf } from "../api/machines";
import type { Place, ScreenRow, Span } from "../api/wire";
import { selectTerminal } from "../state/focus";
import { openURLOn } from "../state/machines";
import { findFileRefs, findURLs } from "./paths";
import { holds, Line, placeOf } from "./rows";

export interface Link extends Span {
  /** A hyperlink's text need not be its target. */
  target: string;
  open(): Promise<unknown>;
  /** Rejects if there is nothing to open. Only the host can say whether a file exists. */
  check?(): Promise<unknown>;
}

/** What may be a link at a place, the likeliest first. */
export function linksAt(terminal: string, place: Place, rows: ScreenRow[]): Link[] {
  const web = (span: Span, target: string): Link => ({
    ...span,
    target,
    open: () => openURLOn(machineOf(terminal), target),
  });
  const links: Link[] = [];
  for (const row of rows.filter(({ line }) => line === place.line)) {
    let x = 0;
    for (const { link, cells } of row.runs ?? []) {
      if (link) links.push(web({ from: placeOf(row, x), to: placeOf(row, x + cells) }, link));
      x += cells;
    }
  }
  const line = new Line(place.line, rows);
  for (const { start, end } of findURLs(line.text)) links.push(web(line.span(start, end), line.text.slice(start, end)));
  for (const { start, end, ...file } of findFileRefs(line.text)) {
    links.push({
      ...line.span(start, end),
      target: line.text.slice(start, end),
      check: () => host.call("file.open", { terminal, ...file, check: true }),
      open: () =>
        host
          .call("file.open", { terminal, ...file })
          .then((opened) => opened.terminal && selectTerminal(opened.terminal)),
    });
  }
  return links.filter((link) => holds(link, place));
}

export async function firstThatExists(links: Link[]): Promise<Link | undefined> {
  for (const link of links) {
    const [checked] = await Promise.allSettled([link.check?.()]);
    if (checked.status === "fulfilled") return link;
  }
  return undefined;
}
