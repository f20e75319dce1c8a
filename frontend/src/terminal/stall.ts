const tickMs = 1000;
const maxIdleTicks = 5;

/**
 * Notices writes that never finish. It counts its own ticks instead of reading a clock, so a sleep
 * or a long task is one tick; and ticks count only while the page shows, as a hidden one is throttled.
 */
export class StallWatch {
  private pending = 0;
  private idleTicks = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly stalled: () => void,
    private readonly isHidden: () => boolean,
  ) {}

  began(): void {
    this.pending++;
    this.timer ??= setTimeout(this.tick, tickMs);
  }

  finished(): void {
    this.pending--;
    this.idleTicks = 0;
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private readonly tick = (): void => {
    this.timer = undefined;
    if (this.pending === 0) return;
    this.idleTicks = this.isHidden() ? 0 : this.idleTicks + 1;
    if (this.idleTicks >= maxIdleTicks) this.stalled();
    else this.timer = setTimeout(this.tick, tickMs);
  };
}
