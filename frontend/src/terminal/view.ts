import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Terminal } from "@xterm/xterm";
import { reportError } from "../api/errors";
import type { Decision, Reason, ViewMessage } from "../api/wire";
import { usePage } from "../state/store";
import { Channel } from "./channel";
import { installEmulation } from "./emulation";
import { catchAsyncErrors, moveScrollbarOncePerWrite, resumeDrawing, skipEmptySelections } from "./internals";
import { shiftEnter } from "./keyboard";
import { addLinks } from "./links";
import { lookKey, viewOptions } from "./look";
import { Renderer } from "./renderer";
import { holdScrollDuringRedraws, scrollTo } from "./scroll";
import { StallWatch } from "./stall";

/** What ends a view. After any of these it does nothing more, and waits to be disposed. */
export interface ViewOwner {
  broke(reason: Reason): void;
  /** The host counted the attach as a remount, and refused it. */
  refused(decision: Decision): void;
  /** The view is hidden and has no socket. Were it to attach now, its release would come within the minute. */
  dropped(): void;
}

/** A full reset, which in xterm.js leaves a hidden cursor hidden. */
const reset = new TextEncoder().encode("\x1bc\x1b[?25h");
const maxSize = 1000;
/** A small part of what the host sends without an ack, so that a trickle of output needs few. */
const ackBytes = 8 << 10;

interface Snapshot {
  cols: number;
  rows: number;
  bytes: Uint8Array;
  filled: number;
  /** It is the screen alone. The host sends the whole at the next ack. */
  preview: boolean;
}

/** A hidden page paints nothing, and does not wait for it. */
function afterPaint(then: () => void): void {
  if (document.hidden) then();
  else requestAnimationFrame(() => requestAnimationFrame(then));
}

/** One xterm.js and its socket. It knows nothing of React, and cannot replace itself. */
export class View {
  readonly xterm = new Terminal({
    ...viewOptions(),
    allowProposedApi: true,
    macOptionClickForcesSelection: true,
    scrollbar: { width: 10 },
  });
  readonly search = new SearchAddon();
  private readonly element = document.createElement("div");
  private readonly fit = new FitAddon();
  private readonly renderer = new Renderer(this.xterm, (error) => this.fail("renderer-lost", error));
  private readonly resizes = new ResizeObserver(() => {
    this.resizeTimer ??= setTimeout(() => this.use(), 40);
  });
  private readonly stall = new StallWatch(
    () => this.fail("write-stalled"),
    () => document.hidden,
  );
  private channel: Channel | undefined;
  private resizeTimer: ReturnType<typeof setTimeout> | undefined;
  private look = lookKey(usePage.getState());
  private snapshot: Snapshot | undefined;
  private unacked = 0;
  private shown = false;
  private ended = false;
  /** What waits for the first snapshot, or null once that is drawn. */
  private waiting: (() => void) | null | undefined;

  constructor(
    private readonly terminal: string,
    private readonly owner: ViewOwner,
  ) {
    this.element.className = "view";
  }

  /** Puts the view on screen. Moving it to another holder costs no remount. */
  show(holder: HTMLElement): void {
    this.guard(() => {
      holder.append(this.element);
      this.shown = true;
      if (!this.channel) this.open();
      resumeDrawing(this.xterm);
      this.resizes.observe(this.element);
      this.restyle();
    });
  }

  /** Takes the view off screen. It goes on taking output, and never sets the size. */
  hide(): void {
    this.shown = false;
    this.resizes.disconnect();
    this.guard(() => {
      this.element.remove();
      // WebKit fires no blur for an element that is removed, and a program may be tracking focus.
      if (this.xterm.element?.classList.contains("focus")) this.xterm.textarea?.dispatchEvent(new FocusEvent("blur"));
      this.renderer.useDOM();
    });
    this.use();
    if (this.channel?.waiting) this.owner.dropped();
  }

  /** Applies the settings and the theme. A hidden view cannot measure a font, and catches up when shown. */
  restyle(): void {
    if (!this.shown) return;
    this.guard(() => {
      const state = usePage.getState();
      if (this.look !== (this.look = lookKey(state))) this.xterm.options = viewOptions();
      if (state.topics.settings?.appearance.renderer === "webgl") this.renderer.useWebGL();
      else this.renderer.useDOM();
    });
    this.use();
  }

  /** Tells the host how much room there is. The size itself changes only when the stream says so. */
  use(): void {
    clearTimeout(this.resizeTimer);
    this.resizeTimer = undefined;
    if (!this.shown || document.hidden) return this.channel?.send({ type: "hide" });
    this.guard(() => {
      const room = this.element.offsetWidth > 0 ? this.fit.proposeDimensions() : undefined;
      if (!room || !(room.cols > 0 && room.rows > 0)) return;
      const within = (size: number) => Math.min(Math.max(size, 2), maxSize);
      this.channel?.send({ type: "use", cols: within(room.cols), rows: within(room.rows) });
    });
  }

  /** Runs `then` once the view holds the terminal's text. A later call replaces an earlier one. */
  whenDrawn(then: () => void): void {
    if (this.waiting === null) then();
    else this.waiting = then;
  }

  dispose(): void {
    this.ended = true;
    this.channel?.close();
    this.stall.stop();
    this.resizes.disconnect();
    clearTimeout(this.resizeTimer);
    try {
      this.renderer.useDOM();
      this.xterm.dispose();
    } catch (error) {
      reportError(error);
    }
    this.element.remove();
  }

  private open(): void {
    const { xterm, terminal } = this;
    const channel = (this.channel = new Channel(terminal, (first) => ({ preview: first ? "1" : "" }), {
      opened: () => this.use(),
      message: (message) => this.guard(() => this.receive(message)),
      output: (bytes) => this.guard(() => this.output(bytes)),
      dropped: () => {
        this.snapshot = undefined;
        // What is still being drawn came on the old socket, and the new one must get no ack for it.
        this.guard(() => this.write("", () => (this.unacked = 0)));
        if (!this.shown) this.owner.dropped();
      },
    }));
    installEmulation(xterm);
    xterm.loadAddon(this.fit);
    xterm.loadAddon(this.search);
    xterm.open(this.element);
    catchAsyncErrors(xterm, {
      parsing: (error) => this.fail("exception", error),
      drawing: (error) => this.renderer.failed(error),
    });
    moveScrollbarOncePerWrite(xterm);
    skipEmptySelections(xterm);
    addLinks(xterm, terminal);
    holdScrollDuringRedraws(xterm);

    xterm.onData((text) => channel.input(text));
    xterm.onBinary((text) => channel.inputBytes(text));
    xterm.onWriteParsed(() => {
      if (this.unacked < ackBytes) return;
      channel.send({ type: "ack", bytes: this.unacked });
      this.unacked = 0;
    });
    xterm.attachCustomKeyEventHandler((event) => {
      const text = event.isComposing ? null : shiftEnter(event, usePage.getState().terminals.get(terminal));
      if (text === null) return true;
      event.preventDefault();
      if (event.type === "keydown") xterm.input(text);
      return false;
    });
  }

  private receive({ type, cols = 0, rows = 0, bytes = 0, preview = false, decision }: ViewMessage): void {
    if (type === "size") {
      this.write("", () => this.xterm.resize(cols, rows));
    } else if (type === "snapshot") {
      this.snapshot = { cols, rows, preview, bytes: new Uint8Array(reset.length + bytes), filled: reset.length };
      this.snapshot.bytes.set(reset);
      if (bytes === 0) this.output(new Uint8Array());
    } else if (type === "refused" && decision) {
      this.owner.refused(decision);
    }
  }

  private output(bytes: Uint8Array): void {
    const { snapshot } = this;
    if (!snapshot) return this.write(bytes, () => (this.unacked += bytes.length));

    const part = bytes.subarray(0, snapshot.bytes.length - snapshot.filled);
    snapshot.bytes.set(part, snapshot.filled);
    snapshot.filled += part.length;
    // A snapshot may be larger than what the host sends without an ack.
    if (snapshot.filled < snapshot.bytes.length) return this.channel?.send({ type: "ack", bytes: part.length });

    this.snapshot = undefined;
    this.draw(snapshot, part.length);
    if (part.length < bytes.length) this.output(bytes.subarray(part.length));
  }

  // The reset and the whole snapshot are one write, which xterm.js parses between two frames: no flicker.
  private draw({ cols, rows, bytes, preview }: Snapshot, toAck: number): void {
    const { xterm } = this;
    let scrolledUp = 0;
    this.write("", () => {
      scrolledUp = xterm.buffer.active.baseY - xterm.buffer.active.viewportY;
      xterm.resize(cols, rows);
    });
    this.write(bytes, () => {
      if (preview) return afterPaint(() => this.channel?.send({ type: "ack", bytes: toAck }));
      this.unacked += toAck;
      if (scrolledUp > 0) scrollTo(xterm, xterm.buffer.active.baseY - scrolledUp);
      this.waiting?.();
      this.waiting = null;
    });
  }

  private write(data: string | Uint8Array, written: () => void): void {
    this.stall.began();
    this.xterm.write(data, () => {
      this.stall.finished();
      if (!this.ended) written();
    });
  }

  private guard(work: () => void): void {
    if (this.ended) return;
    try {
      work();
    } catch (error) {
      this.fail("exception", error);
    }
  }

  private fail(reason: Reason, error?: unknown): void {
    if (this.ended) return;
    this.ended = true;
    if (error !== undefined) reportError(error);
    // xterm.js is still on the stack, and must not be disposed under itself.
    queueMicrotask(() => this.owner.broke(reason));
  }
}
