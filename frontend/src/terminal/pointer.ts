import { desktop } from "../api/desktop";
import { platform } from "../api/system";
import type { Place, Span } from "../api/wire";
import { toastError } from "../state/toasts";
import { pastePrimary } from "./clipboard";
import { firstThatExists, linksAt, type Link } from "./links";
import type { Instance } from "./pool";
import { compare, placeOf } from "./rows";
import { union, unitAt, type Selection, type Unit } from "./selection";

export interface PointerOwner {
  readonly terminal: string;
  readonly selection: Selection | undefined;
  select(selection: Selection | undefined): void;
  /** The person has let go of a selection. */
  selected(): void;
  scrollBy(rows: number): void;
  changed(): void;
}

const units: Unit[] = ["cell", "word", "line"];
const dragScrollMs = 40;

/** The mouse and touch in one view: selecting, scrolling and links. What a program asked for is left to xterm.js. */
export class Pointer {
  /** The link under the mouse. */
  link: Link | undefined;
  private hovered = "";
  /** Where a Shift+click selects from, while nothing is selected. */
  private clicked: Span | undefined;
  private partRow = 0;
  private touchY = 0;

  constructor(
    private readonly instance: Instance,
    private readonly owner: PointerOwner,
    private readonly signal: AbortSignal,
  ) {
    const { element } = instance;
    const early = { signal, capture: true, passive: false };
    element.addEventListener("mousedown", (event) => this.press(event), early);
    element.addEventListener("wheel", (event) => this.wheel(event), early);
    element.addEventListener("mousemove", (event) => event.buttons || this.hover(event), { signal });
    element.addEventListener("mouseleave", () => this.leave(), { signal });
    element.addEventListener("touchstart", ({ touches }) => (this.touchY = touches[0]!.clientY), early);
    element.addEventListener("touchmove", (event) => this.swipe(event), early);
    for (const type of ["mouseup", "auxclick"] as const) {
      element.addEventListener(type, (event) => this.pastesPrimary(event) && take(event), early);
    }
    signal.addEventListener("abort", () => this.leave());
  }

  /** Forgets the link, as the text under the mouse has moved. */
  leave(): void {
    this.hovered = "";
    if (this.link) this.showLink(undefined);
  }

  /** Shift takes the mouse back from a program, and so does Option on macOS. */
  private isOurs(event: MouseEvent): boolean {
    const forced = event.shiftKey || (platform === "mac" && event.altKey);
    return forced || this.instance.xterm.modes.mouseTrackingMode === "none";
  }

  // A browser pastes the selection by itself, and WebKitGTK would paste the clipboard.
  private pastesPrimary(event: MouseEvent): boolean {
    return event.button === 1 && platform === "linux" && desktop !== null && this.isOurs(event);
  }

  /** `between` gives the nearest edge of a cell, rather than the cell under the mouse. */
  private locate({ clientX, clientY }: MouseEvent, between: boolean) {
    const { painter, cell, xterm } = this.instance;
    const { left, top } = painter.canvas.getBoundingClientRect();
    const x = (between ? Math.round : Math.floor)((clientX - left) / cell.width);
    const y = Math.floor((clientY - top) / cell.height);
    const inside = Math.min(Math.max(y, 0), painter.rows.length - 1);
    const row: Place = placeOf(painter.rows[inside] ?? { line: 0, cell: 0 });
    const column = Math.min(Math.max(x, 0), between ? xterm.cols : xterm.cols - 1);
    return { row, column, place: placeOf(row, column), beyond: y - inside };
  }

  private press(event: MouseEvent): void {
    const { xterm } = this.instance;
    if ((event.target as Element).closest(".view-scrollbar")) return;
    // Links open with Ctrl+click (Cmd+click on macOS), so that a click to focus or select opens nothing.
    const opens = event.button === 0 && (platform === "mac" ? event.metaKey : event.ctrlKey);
    const links = opens ? this.linksUnder(event) : [];
    if (links.length > 0) {
      firstThatExists(links)
        .then((link) => link?.open())
        .catch(toastError);
    } else if (this.pastesPrimary(event)) {
      pastePrimary(xterm.textarea!).catch(toastError);
    } else if (event.button === 0 && this.isOurs(event)) {
      this.drag(event);
    } else {
      return;
    }
    take(event);
    xterm.focus();
  }

  private drag(down: MouseEvent): void {
    const { owner, instance } = this;
    const tracked = instance.xterm.modes.mouseTrackingMode !== "none";
    const unit = units[Math.min(Math.max(down.detail, 1), 3) - 1]!;
    const rectangle = down.altKey && unit === "cell" && !(platform === "mac" && tracked);
    const start = this.locate(down, unit === "cell");
    let origin: Span = unitAt(start.place, unit, instance.painter.rows);
    const earlier = owner.selection ?? this.clicked;
    this.clicked = origin;
    if (down.shiftKey && !tracked && earlier) {
      const kept = compare(start.place, earlier.from) < 0 ? earlier.to : earlier.from;
      origin = { from: kept, to: kept };
    }
    let last = down;
    const extend = () => {
      const { row, column, place } = this.locate(last, unit === "cell");
      if (rectangle) {
        const columns: [number, number] = [Math.min(start.column, column), Math.max(start.column, column)];
        const rows = union({ from: start.row, to: start.row }, { from: row, to: row });
        return owner.select(columns[0] < columns[1] ? { ...rows, columns } : undefined);
      }
      const span = union(origin, unitAt(place, unit, instance.painter.rows));
      owner.select(compare(span.from, span.to) < 0 ? span : undefined);
    };
    extend();

    // The further the mouse is past the edge, the faster the text scrolls.
    const scrolling = setInterval(() => {
      const { beyond } = this.locate(last, true);
      if (beyond !== 0) owner.scrollBy(beyond * Math.abs(beyond));
      if (last !== down) extend();
    }, dragScrollMs);
    const done = new AbortController();
    const { signal } = done;
    signal.addEventListener("abort", () => clearInterval(scrolling));
    this.signal.addEventListener("abort", () => done.abort(), { signal });
    const move = (event: MouseEvent) => {
      last = event;
      extend();
    };
    const release = () => {
      done.abort();
      owner.selected();
    };
    addEventListener("mousemove", move, { signal, capture: true });
    addEventListener("mouseup", release, { signal, capture: true });
  }

  private wheel(event: WheelEvent): void {
    const { xterm, cell } = this.instance;
    const tracked = !["none", "x10"].includes(xterm.modes.mouseTrackingMode);
    if (tracked && !event.shiftKey) return;
    take(event);
    // With Shift held, browsers report the wheel as sideways.
    const delta = event.deltaY || (event.shiftKey ? event.deltaX : 0);
    this.scroll(delta * [1 / cell.height, 1, xterm.rows][event.deltaMode]! * (event.altKey ? 5 : 1));
  }

  private swipe(event: TouchEvent): void {
    const { clientY } = event.touches[0]!;
    if (event.touches.length > 1 || (event.target as Element).closest(".view-scrollbar")) return;
    take(event);
    this.scroll((this.touchY - clientY) / this.instance.cell.height);
    this.touchY = clientY;
  }

  private scroll(rows: number): void {
    const whole = Math.trunc(this.partRow + rows);
    this.partRow += rows - whole;
    if (whole === 0) return;
    const { xterm } = this.instance;
    if (xterm.buffer.active.type === "normal") return this.owner.scrollBy(whole);
    // A pager has no scrollback, and takes an arrow key for each row.
    const arrow = (xterm.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + (whole < 0 ? "A" : "B");
    xterm.input(arrow.repeat(Math.min(Math.abs(whole), xterm.rows)));
  }

  private linksUnder(event: MouseEvent): Link[] {
    const { place, beyond } = this.locate(event, false);
    return beyond === 0 ? linksAt(this.owner.terminal, place, this.instance.painter.rows) : [];
  }

  private hover(event: MouseEvent): void {
    const links = this.linksUnder(event);
    const hovered = JSON.stringify(links);
    if (hovered === this.hovered) return;
    this.leave();
    this.hovered = hovered;
    void firstThatExists(links).then((link) => link && hovered === this.hovered && this.showLink(link));
  }

  private showLink(link: Link | undefined): void {
    const { element } = this.instance;
    this.link = link;
    element.toggleAttribute("data-over-link", link !== undefined);
    element.title = link ? `${platform === "mac" ? "⌘" : "Ctrl"}+click to open ${link.target}` : "";
    this.owner.changed();
  }
}

function take(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}
