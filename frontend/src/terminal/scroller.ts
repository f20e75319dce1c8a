import type { Answer, Extent, Place, Question, ScreenRow } from "../api/wire";
import { compare, placeOf } from "./rows";

export type Ask = (question: Question) => Promise<Answer>;

export interface ScrollerOwner {
  ask: Ask;
  extent(): Extent;
  height(): number;
  /** Whether the program is in the middle of a redraw, with some of its lines missing. */
  redrawing(): boolean;
  changed(): void;
}

/** How far one question reaches, beyond its margins. */
const maxLeap = 1000;
/** How soon after output the rows are fetched again: if some are on the screen, and if none is. */
const nearMs = 80;
const farMs = 1000;

/**
 * Where a view is scrolled to, and the few screens of rows around that place. All of them come from
 * the host, the screen's own too, so there is no seam between the two.
 */
export class Scroller {
  private kept: ScreenRow[] = [];
  private atStart = false;
  private atEnd = false;
  private near = false;
  /** Rows still to be scrolled, once they have come. */
  private owed = 0;
  /** The row to show until those of the present place have come. */
  private standIn = 0;
  private asking = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** `memory.top` is the place at the view's top, or undefined while it follows the output. */
  constructor(
    private readonly memory: { top?: Place },
    private readonly owner: ScrollerOwner,
  ) {}

  get top(): Place | undefined {
    return this.memory.top;
  }

  /** The rows in view, if it is scrolled up and they have come. */
  rows(): ScreenRow[] | undefined {
    const at = this.index() ?? this.standIn;
    const rows = this.kept.slice(at, at + this.owner.height());
    return rows.length === this.owner.height() ? rows : undefined;
  }

  by(rows: number): void {
    const { first, top } = this.owner.extent();
    if (!this.top && (rows >= 0 || compare(first, top) >= 0)) return;
    this.memory.top ??= top;
    this.owed += rows;
    this.settle();
  }

  /** Shows a place with some rows above it. */
  to(place: Place, above = 0): void {
    this.memory.top = placeOf(place);
    this.owed = -above;
    this.settle();
  }

  follow(): void {
    if (!this.top) return;
    this.memory.top = undefined;
    this.kept = [];
    this.owed = 0;
    this.owner.changed();
  }

  /** The text may have changed. `rewrapped` says that the rows may have too. */
  outdated(rewrapped: boolean): void {
    if (!this.top) return;
    if (rewrapped) void this.fetch();
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        if (this.asking) this.outdated(false);
        else void this.fetch();
      },
      this.near || rewrapped ? nearMs : farMs,
    );
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private index(): number | undefined {
    const { top, kept } = this;
    if (!top || kept.length === 0) return undefined;
    const next = kept.findIndex((row) => compare(row, top) > 0);
    if (next === 0) return this.atStart ? 0 : undefined;
    if (next < 0) return this.atEnd ? kept.length - 1 : undefined;
    return next - 1;
  }

  private settle(): void {
    const at = this.index();
    if (at === undefined) return void this.fetch();
    const height = this.owner.height();
    const last = Math.max(this.kept.length - height, 0);
    if (this.atEnd && at + this.owed >= last) return this.follow();

    const to = Math.max(Math.min(at + this.owed, Math.max(last, at)), 0);
    this.owed = this.atStart && to === 0 ? 0 : this.owed - (to - at);
    this.standIn = to;
    // A place that has not moved keeps its cell, so that rewrapping to and fro does not shift it.
    if (to !== at) this.memory.top = placeOf(this.kept[to]!);
    if (this.owed !== 0 || (to < height && !this.atStart) || (last - to < height && !this.atEnd)) void this.fetch();
    this.owner.changed();
  }

  private async fetch(): Promise<void> {
    const { top: at, owner } = this;
    if (!at || this.asking) return;
    const height = owner.height();
    const before = 2 * height + Math.min(Math.max(-this.owed, 0), maxLeap);
    const after = 3 * height + Math.min(Math.max(this.owed, 0), maxLeap);
    const screenTop = owner.extent().top;
    this.asking = true;
    const answer = await owner.ask({ rows: { at, before, after } }).catch(() => undefined);
    this.asking = false;
    // Without an answer the socket is lost, and the next snapshot asks again.
    if (!answer?.rows?.length || !this.top) return;
    if (owner.redrawing()) return this.outdated(false);

    const { rows } = answer;
    const later = rows.filter((row) => compare(row, at) > 0).length;
    this.kept = rows;
    this.atStart = rows.length - later <= before;
    this.atEnd = later < after;
    this.near = compare(rows.at(-1)!, screenTop) >= 0;
    this.standIn = Math.max(rows.length - later - 1, 0);
    this.settle();
    owner.changed();
  }
}
