import { host } from "../api/link";
import { pageId } from "../api/endpoint";
import { reportError } from "../api/errors";
import type { Decision, Reason, Refusal } from "../api/wire";
import { usePage } from "../state/store";
import type { TerminalView } from "./interface";
import { View, type Memory } from "./view";

/** Why a terminal has the safe view. */
export interface Trouble {
  reason: Reason;
  /** "" if the host could not be asked. */
  refusal: Refusal | "";
  retryAt: number;
}

const minRetryMs = 250;
const blindRetryMs = 5000;

/**
 * One terminal's place in the page: at most one view, one request for a remount and one retry timer.
 * It remembers no attempts. Only the host's answer puts a new view in place of a broken one, however
 * often the terminal is hidden and shown meanwhile.
 */
export class Mount {
  view: View | undefined;
  trouble: Trouble | undefined;
  /** The safe view, while that is on screen. */
  safe: TerminalView | undefined;
  readonly memory: Memory = {};
  private holder: HTMLElement | undefined;
  /** Set from a fault until a remount is admitted. */
  private fault: Reason | undefined;
  /** The host's last answer may be ahead of the row. */
  private generation = 0;
  private asking = false;
  private disposed = false;
  private retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly terminal: string,
    /** The view was replaced, or the trouble changed. */
    private readonly changed: () => void,
  ) {}

  show(holder: HTMLElement): void {
    if (this.holder) this.hide(this.holder);
    this.holder = holder;
    this.advance();
  }

  hide(holder: HTMLElement): void {
    if (this.holder !== holder) return;
    this.holder = undefined;
    const { view } = this;
    this.view = undefined;
    this.fault ??= view?.release();
    this.changed();
  }

  /** A person's Retry, which skips the cooldown. A sound view stays if it is refused. */
  retry(): Promise<Decision | undefined> {
    return this.ask(this.fault ?? "retry", true);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retryTimer);
    if (this.holder) this.hide(this.holder);
  }

  // A hidden terminal asks for nothing: its budget is kept for when someone looks.
  private advance(): void {
    if (!this.holder) return;
    if (this.fault) {
      if (this.retryTimer === undefined) void this.ask(this.fault, false);
    } else if (!this.view) {
      try {
        const view: View = new View(this.terminal, this.holder, this.memory, {
          broke: (reason) => this.view === view && this.broke(reason),
          refused: (decision) => this.broke("reattach", decision),
        });
        this.view = view;
      } catch (error) {
        reportError(error);
        this.holder.replaceChildren();
        return this.broke("exception");
      }
      this.changed();
    }
  }

  private broke(reason: Reason, decision?: Decision): void {
    this.dropView();
    this.fault = reason;
    if (decision) this.wait(reason, decision);
    else this.advance();
    this.changed();
  }

  private async ask(reason: Reason, manual: boolean): Promise<Decision | undefined> {
    if (this.asking) return;
    this.asking = true;
    const { terminal } = this;
    // A generation that another viewer began is simply adopted.
    const generation = Math.max(this.generation, usePage.getState().terminals.get(terminal)?.generation ?? 1);
    const request = { terminal, generation, reason, manual, page: pageId };
    const decision = await host.call("view.remount", request, AbortSignal.timeout(15_000)).catch(() => undefined);
    this.asking = false;
    if (this.disposed) return decision;

    this.generation = decision?.generation ?? 0;
    if (decision?.admitted) {
      clearTimeout(this.retryTimer);
      this.retryTimer = this.fault = this.trouble = undefined;
      this.dropView();
      this.advance();
    } else if (this.fault) {
      this.wait(this.fault, decision);
    }
    this.changed();
    return decision;
  }

  private wait(reason: Reason, decision: Decision | undefined): void {
    const refusal = decision?.refusal ?? "";
    const ms = Math.max(refusal === "stale" ? 0 : decision?.retry_in_ms || blindRetryMs, minRetryMs);
    this.trouble = { reason, refusal, retryAt: Date.now() + ms };
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(
      () => {
        this.retryTimer = undefined;
        this.advance();
      },
      // A longer delay overflows, and fires at once.
      Math.min(ms, 2 ** 31 - 1),
    );
  }

  private dropView(): void {
    this.view?.dispose();
    this.view = undefined;
  }
}
