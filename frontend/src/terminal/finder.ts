import type { Pattern, Place, ScreenRow, Span } from "../api/wire";
import { compare, Line, placeOf, textEnd, textStart } from "./rows";
import type { Ask } from "./scroller";

/** Counting stops here. Stepping from match to match does not. */
export const maxCounted = 1000;
const recountMs = 1000;

export type Found = { count: number; index: number | undefined } | { problem: string };

export interface FinderOwner {
  ask: Ask;
  /** The matches to draw have changed. */
  changed(): void;
  reveal(span: Span): void;
}

function expression({ text, regex, match_case }: Pattern): RegExp | undefined {
  try {
    return new RegExp(regex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), match_case ? "g" : "gi");
  } catch {
    return undefined;
  }
}

/** One search of one terminal. The host looks through the text, a part for each question. */
export class Finder {
  private current: Span | undefined;
  private readonly inView: RegExp | undefined;
  private steps = Promise.resolve();
  /** Counts the steps asked for, so that a count can tell when it is out of date. */
  private turn = 0;
  private ended = false;
  private recount: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly pattern: Pattern,
    private readonly owner: FinderOwner,
    private readonly report: (found: Found) => void,
  ) {
    this.inView = expression(pattern);
  }

  /** Goes to an earlier or a later match, after the steps that are still under way. */
  step(way: -1 | 1): void {
    const turn = ++this.turn;
    const failed = (error: unknown) => this.ended || this.report({ problem: (error as Error).message });
    this.steps = this.steps
      .then(() => this.move(way < 0))
      .then(() => void this.count(turn).catch(failed))
      .catch((error) => void failed(error));
  }

  end(): void {
    clearTimeout(this.recount);
    this.ended = true;
    this.owner.changed();
  }

  /** Ends once the steps that were asked for have been taken. */
  finish(): void {
    void this.steps.then(() => this.end());
  }

  /** There is new text, which may match. */
  outdated(): void {
    if (this.ended) return;
    this.recount ??= setTimeout(() => {
      const failed = () => undefined; // the last count stands
      void this.steps.then(() => this.count(this.turn).catch(failed)).then(() => (this.recount = undefined));
    }, recountMs);
  }

  /** The matches to draw among some rows. */
  matches(rows: ScreenRow[]): Span[] {
    const { inView } = this;
    if (!inView || this.ended) return [];
    return [...new Set(rows.map(({ line }) => line))].flatMap((line) => new Line(line, rows).matches(inView));
  }

  get found(): Span | undefined {
    return this.ended ? undefined : this.current;
  }

  private async move(backward: boolean): Promise<void> {
    const goOn = () => !this.ended;
    const edge = backward ? textEnd : textStart;
    const from = this.current && placeOf(this.current.from, backward ? 0 : 1);
    let [match] = await this.collect(from ?? edge, backward, 1, goOn);
    if (!match && from) [match] = await this.collect(edge, backward, 1, goOn);
    if (this.ended) return;
    this.current = match;
    if (match) this.owner.reveal(match);
    this.owner.changed();
  }

  private async count(turn: number): Promise<void> {
    const goOn = () => !this.ended && turn === this.turn;
    const { current } = this;
    const all = await this.collect(textEnd, true, maxCounted, goOn);
    const at = all.findIndex(({ from }) => current && compare(from, current.from) === 0);
    if (goOn()) this.report({ count: all.length, index: at < 0 ? undefined : all.length - at });
  }

  private async collect(start: Place, backward: boolean, limit: number, goOn: () => boolean): Promise<Span[]> {
    const all: Span[] = [];
    for (let from: Place | undefined = start; from && all.length < limit && goOn();) {
      const answer = await this.owner.ask({ find: { ...this.pattern, from, backward, limit: limit - all.length } });
      all.push(...(answer.spans ?? []));
      from = answer.next;
    }
    return all;
  }
}
