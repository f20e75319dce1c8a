import type { IDisposable } from "@xterm/xterm";
import { reportError } from "../api/errors";
import { copyText, platform } from "../api/system";
import { MaxCols, MaxRows, MinSize } from "../api/wire";
import type { Decision, Pattern, Place, Question, Reason, ScreenRow, Span } from "../api/wire";
import { toastError } from "../state/toasts";
import { copyForProgram, offerPrimary } from "./clipboard";
import { Finder, type Found } from "./finder";
import type { ScrollTarget, TerminalView } from "./interface";
import { cursorOf, paletteOf } from "./internals";
import { keepLastScreen } from "./lastScreen";
import { liveRows } from "./live";
import { isReport } from "./outbox";
import type { Mark } from "./painter";
import { Pointer } from "./pointer";
import { borrow, giveBack, type Instance } from "./pool";
import { replay } from "./replay";
import { cellsOf, columnsOf, compare, lineEnd, textEnd, textOf } from "./rows";
import { Scrollbar } from "./scrollbar";
import { Scroller } from "./scroller";
import { selectedColumns, selectedText, type Selection } from "./selection";
import { reset, Stream, writeNow } from "./stream";

/** What ends a view. After either it does nothing more, and waits to be disposed. */
export interface ViewOwner {
  broke(reason: Reason): void;
  /** The host counted the attach as a remount, and refused it. */
  refused(decision: Decision): void;
}

/** All that the page keeps of a hidden terminal. */
export interface Memory {
  /** The place at the view's top, unless it follows the output. */
  top?: Place;
  selection?: Selection;
  /** A line to show as soon as there is a view. */
  reveal?: number;
}

const scrollbarWidth = 12;
const resizeMs = 40;
const blinkMs = 600;
/** How long the last terminal's pixels may stand in for this one's, which spares the eye a blank frame. */
const standInMs = 100;
/** A selection of more lines is not read just to become the primary one. */
const maxPrimaryLines = 20_000;

/** One showing of one terminal, on a borrowed instance. It knows nothing of React, and cannot replace itself. */
export class View implements TerminalView {
  readonly instance: Instance;
  private readonly stream: Stream;
  private readonly scroller: Scroller;
  private readonly pointer: Pointer;
  private readonly scrollbar = new Scrollbar((share) => this.scrollToShare(share));
  private readonly listening = new AbortController();
  private readonly subscriptions: IDisposable[];
  private readonly resizes = new ResizeObserver(() => {
    this.resizeTimer ??= setTimeout(() => this.use(), resizeMs);
  });
  private readonly ask = (question: Question) => this.stream.ask(question);
  private resizeTimer: ReturnType<typeof setTimeout> | undefined;
  private drawTimer: ReturnType<typeof setTimeout> | undefined;
  private finder: Finder | undefined;
  /** The prompt that was jumped to, until the person scrolls or types. */
  private prompt: number | undefined;
  private focusReport = "";
  private blinkFrom = 0;
  private readonly shownAt = performance.now();
  private wasFullScreen: boolean | undefined;
  private fault: Reason | undefined;
  /** What stands in for the screen of an unreachable terminal. */
  private recalled: ScreenRow[] | undefined;
  private readonly keepScreen: () => void;
  /** The next output is the first screen, or the answer to a key. */
  private awaited = true;
  private leaving = false;
  private ended = false;

  constructor(
    readonly terminal: string,
    holder: HTMLElement,
    private readonly memory: Memory,
    private readonly owner: ViewOwner,
  ) {
    this.instance = borrow(holder);
    const { xterm, element } = this.instance;
    this.instance.borrower = this;
    this.stream = new Stream(terminal, xterm, {
      guard: (work) => this.guard(work),
      opened: () => this.use(),
      written: (snapshot) => this.written(snapshot),
      stalled: () => this.fail("write-stalled"),
      refused: (decision) => owner.refused(decision),
    });
    this.scroller = new Scroller(memory, {
      ask: this.ask,
      extent: () => this.stream.extent,
      height: () => xterm.rows,
      redrawing: () => xterm.modes.synchronizedOutputMode,
      changed: () => this.changed(),
    });
    const { signal } = this.listening;
    this.pointer = new Pointer(this.instance, this, signal);
    this.subscriptions = [
      xterm.onData((text) => this.input(text)),
      xterm.onBinary((bytes) => this.stream.channel.inputBytes(bytes)),
      xterm.parser.registerOscHandler(52, (request) => {
        copyForProgram(request, this.hasFocus() && document.hasFocus());
        return true;
      }),
    ];
    element.addEventListener("keydown", (event) => this.pageByKey(event), { signal, capture: true });
    element.addEventListener("copy", (event) => this.copy(event), { signal, capture: true });
    element.addEventListener("focusin", () => this.changed(), { signal });
    element.addEventListener("focusout", () => this.stream.channel.endLine(), { signal });
    element.append(this.scrollbar.element);
    this.resizes.observe(element);
    this.drawTimer = setTimeout(() => this.changed(), standInMs);
    this.guard(() => this.instance.restyle());
    this.keepScreen = keepLastScreen(terminal, {
      live: () => (this.stream.ready && !this.ended ? liveRows(xterm, this.stream.extent.top) : undefined),
      recall: (rows) => this.guard(() => this.recall(rows)),
    });
  }

  get bracketedPaste(): boolean {
    return this.instance.xterm.modes.bracketedPasteMode;
  }

  get wantsMouse(): boolean {
    return this.instance.xterm.modes.mouseTrackingMode !== "none";
  }

  get selection(): Selection | undefined {
    return this.memory.selection;
  }

  /** The rows that are drawn, which are none until they are this terminal's. */
  get drawn(): ScreenRow[] {
    return this.stream.ready || this.recalled ? this.instance.painter.rows : [];
  }

  focus(): void {
    this.instance.xterm.focus();
  }

  press(key: KeyboardEvent): void {
    const { xterm } = this.instance;
    // For a screen reader's sake, xterm.js may send a key and still leave its event unhandled.
    let sent = false;
    const sending = xterm.onKey(() => (sent = true));
    replay(key, xterm.textarea!, (text) => sent || this.type(text));
    sending.dispose();
    if (this.hasFocus()) xterm.textarea?.dispatchEvent(new KeyboardEvent("keyup", key));
  }

  type(text: string): void {
    this.instance.xterm.input(text);
  }

  paste(text: string): void {
    this.instance.xterm.paste(text);
  }

  async selectedText(): Promise<string> {
    const { selection } = this;
    return selection ? selectedText(selection, this.drawn, this.instance.xterm.cols, this.ask) : "";
  }

  selectAll(): void {
    const { first, top } = this.stream.extent;
    const last = liveRows(this.instance.xterm, top).findLast((row) => textOf(row).trim()) ?? top;
    this.select({ from: this.fullScreen ? top : first, to: { line: last.line, cell: lineEnd } });
  }

  select(selection: Selection | undefined): void {
    this.memory.selection = selection;
    this.changed();
  }

  selected(): void {
    const { selection } = this;
    if (platform !== "linux" || !selection || selection.to.line - selection.from.line > maxPrimaryLines) return;
    this.selectedText().then((text) => this.ended || offerPrimary(text, this.instance.xterm.textarea!), toastError);
  }

  scroll(to: ScrollTarget): void {
    const page = Math.max(this.instance.xterm.rows - 1, 1);
    if (to === "top" || to === "bottom") this.scrollToShare(to === "top" ? 0 : 1);
    else this.scrollBy(to === "pageUp" ? -page : page);
  }

  scrollBy(rows: number): void {
    this.prompt = undefined;
    this.pointer.leave();
    if (!this.fullScreen) this.scroller.by(rows);
  }

  async jumpToPrompt(way: -1 | 1): Promise<boolean> {
    if (this.fullScreen) return false;
    const line = this.prompt ?? this.scroller.top?.line ?? this.cursorPlace().line;
    const [span] = (await this.ask({ prompt: { line, backward: way < 0 } })).spans ?? [];
    if (!span) return false;
    this.prompt = span.from.line;
    this.select(span);
    this.scroller.to(span.from);
    return true;
  }

  async commandOutput(): Promise<string | undefined> {
    const [span] = (await this.ask({ output: { line: this.prompt ?? textEnd.line, cell: 0 } })).spans ?? [];
    if (!span) return undefined;
    this.select(span);
    return (await this.selectedText()).trimEnd();
  }

  /** Begins a search, in place of any other. */
  find(pattern: Pattern, report: (found: Found) => void): Finder {
    const owner = {
      ask: this.ask,
      changed: () => this.changed(),
      reveal: ({ from }: Span) => this.bringIntoView(from),
    };
    this.finder?.end();
    return (this.finder = new Finder(pattern, owner, report));
  }

  /** Shows the line that the memory asks for, if the text is here. */
  reveal(): void {
    const line = this.memory.reveal;
    if (line === undefined || !this.stream.ready) return;
    this.memory.reveal = undefined;
    this.select({ from: { line, cell: 0 }, to: { line, cell: lineEnd } });
    if (!this.fullScreen) this.scroller.to({ line, cell: 0 }, this.instance.xterm.rows >> 1);
  }

  restyle(): void {
    this.guard(() => this.instance.restyle());
    this.changed();
    this.use();
  }

  /** Tells the host how much room there is. The size itself changes only when the stream says so. */
  use(): void {
    clearTimeout(this.resizeTimer);
    this.resizeTimer = undefined;
    const { channel } = this.stream;
    if (document.hidden) return channel.send({ type: "hide" });
    const { element, cell, painter } = this.instance;
    if (this.ended || element.clientWidth === 0 || element.clientHeight === 0) return;
    const within = (size: number, most: number) => Math.min(Math.max(Math.floor(size), MinSize), most);
    channel.send({
      type: "use",
      cols: within((element.clientWidth - scrollbarWidth) / cell.width, MaxCols),
      rows: within(element.clientHeight / cell.height, MaxRows),
      cell_width: Math.round(painter.cell.width),
      cell_height: painter.cell.height,
    });
  }

  /** Draws in the next frame. */
  changed(): void {
    if (!this.ended) this.instance.xterm.refresh(0, 0);
  }

  draw(): void {
    const { stream, instance, scroller } = this;
    if (this.ended || this.leaving || stream.writing) return;
    const { xterm, painter } = instance;
    try {
      const live = liveRows(xterm, stream.extent.top);
      const scrolled = scroller.top && scroller.rows();
      const recalled = stream.ready ? undefined : this.recalled;
      const waiting = (!stream.ready && !recalled) || (scroller.top && !scrolled);
      if (waiting && performance.now() - this.shownAt < standInMs) return;
      const rows = recalled ?? scrolled ?? live;
      painter.paint(rows, this.marksOn(rows, live), xterm.cols, paletteOf(xterm));
      this.scrollbar.draw(this.scrollable, scroller.top, rows.length, rows.length * instance.cell.height);
      // xterm.js reads out the live screen, and knows nothing of the rows above it.
      if (xterm.options.screenReaderMode) painter.canvas.textContent = scrolled?.map((r) => textOf(r)).join("\n") ?? "";
    } catch (error) {
      this.fail("renderer-lost", error);
    }
  }

  /** Gives the instance back to the pool. If it proves not to be sound, it says why instead. */
  release(): Reason | undefined {
    const { xterm } = this.instance;
    this.guard(this.keepScreen);
    // WebKit fires no blur for an element that is removed, and a program may be tracking focus.
    this.guard(
      () => xterm.element?.classList.contains("focus") && xterm.textarea?.dispatchEvent(new FocusEvent("blur")),
    );
    // The next terminal's first keys must not be encoded in this one's modes. The blank is not drawn.
    let cleared = false;
    this.leaving = true;
    this.guard(() => writeNow(xterm, reset, () => (cleared = true)));
    const fault = this.fault ?? (cleared ? undefined : "write-stalled");
    this.stop();
    if (fault) this.instance.dispose();
    else giveBack(this.instance);
    return fault;
  }

  /** Ends the view, and its instance with it. */
  dispose(): void {
    this.stop();
    this.instance.dispose();
  }

  fail(reason: Reason, error?: unknown): void {
    if (this.ended) return;
    this.ended = true;
    this.fault = reason;
    if (error !== undefined) reportError(error);
    // xterm.js is still on the stack, and must not be disposed under itself.
    queueMicrotask(() => this.owner.broke(reason));
  }

  private stop(): void {
    this.ended = true;
    this.keepScreen();
    this.finder?.end();
    this.stream.close();
    this.scroller.stop();
    this.listening.abort();
    this.subscriptions.forEach((subscription) => subscription.dispose());
    this.resizes.disconnect();
    this.scrollbar.element.remove();
    clearTimeout(this.resizeTimer);
    clearTimeout(this.drawTimer);
  }

  private recall(rows: ScreenRow[]): void {
    const widths = rows.map(({ runs }) => cellsOf(runs));
    this.recalled = rows;
    this.instance.xterm.resize(Math.max(this.instance.xterm.cols, ...widths), rows.length);
    this.changed();
  }

  private hasFocus(): boolean {
    return document.activeElement === this.instance.xterm.textarea;
  }

  private get fullScreen(): boolean {
    return this.instance.xterm.buffer.active.type === "alternate";
  }

  private get scrollable() {
    const { first, top } = this.stream.extent;
    return { first: this.fullScreen ? top : first, top };
  }

  private cursorPlace(): Place {
    const { xterm } = this.instance;
    return liveRows(xterm, this.stream.extent.top)[xterm.buffer.active.cursorY]!;
  }

  private written(snapshot: boolean): void {
    if (this.ended) return;
    if (this.fullScreen !== this.wasFullScreen && this.wasFullScreen !== undefined) this.memory.selection = undefined;
    this.wasFullScreen = this.fullScreen;
    if (this.fullScreen) this.scroller.follow();
    this.scroller.outdated(snapshot);
    this.finder?.outdated();
    if (snapshot) this.reveal();
    this.blinkFrom = performance.now();
    this.changed();
    // What the person is waiting for does not wait for the next frame.
    if (this.awaited && !this.instance.xterm.modes.synchronizedOutputMode) {
      this.awaited = false;
      this.draw();
    }
  }

  private input(text: string): void {
    if (!text) return;
    if (text === "\x1b[I" || text === "\x1b[O") {
      // xterm.js reports the focus again for each snapshot that turns the reports on.
      if (this.stream.restoring && text === this.focusReport) return;
      this.focusReport = text;
    } else if (!isReport(text)) {
      this.prompt = undefined;
      this.awaited = true;
      this.scroller.follow();
      if (this.selection) this.select(undefined);
    }
    this.stream.channel.input(text);
  }

  private pageByKey(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, altKey, metaKey } = event;
    if ((key !== "PageUp" && key !== "PageDown") || !shiftKey || ctrlKey || altKey || metaKey || this.fullScreen)
      return;
    event.preventDefault();
    event.stopPropagation();
    this.scroll(key === "PageUp" ? "pageUp" : "pageDown");
  }

  // The system's own Copy, as in the Edit menu of macOS.
  private copy(event: ClipboardEvent): void {
    if (!this.selection) return;
    event.preventDefault();
    this.selectedText().then(copyText).catch(toastError);
  }

  private scrollToShare(share: number): void {
    const { first, top } = this.scrollable;
    this.prompt = undefined;
    if (share >= 1 || compare(first, top) >= 0) this.scroller.follow();
    else this.scroller.to({ line: first.line + Math.floor(share * (top.line - first.line)), cell: 0 });
  }

  private bringIntoView(place: Place): void {
    const { cols, rows } = this.instance.xterm;
    const cell = { from: place, to: { ...place, cell: place.cell + 1 } };
    // The find bar covers a part of the first rows.
    const inView = this.drawn.slice(3).some((row) => columnsOf(cell, row, cols));
    if (!inView && !this.fullScreen) this.scroller.to(place, rows >> 1);
  }

  private marksOn(rows: ScreenRow[], live: ScreenRow[]): Mark[][] {
    const { finder, selection, pointer } = this;
    const { cols } = this.instance.xterm;
    const matches = finder?.matches(rows) ?? [];
    const cursor = this.cursorOn(live);
    return rows.map((row) => {
      const marks: Mark[] = [];
      const add = (kind: Mark["kind"], columns: [number, number] | undefined) =>
        columns && marks.push({ kind, from: columns[0], to: columns[1] });
      for (const match of matches) add("match", columnsOf(match, row, cols));
      add("selection", selection && selectedColumns(selection, row, cols));
      add("found", finder?.found && columnsOf(finder.found, row, cols));
      add("link", pointer.link && columnsOf(pointer.link, row, cols));
      if (cursor && compare(cursor.row, row) === 0) marks.push(cursor.mark);
      return marks;
    });
  }

  private cursorOn(live: ScreenRow[]): { row: Place; mark: Mark } | undefined {
    const { xterm } = this.instance;
    const buffer = xterm.buffer.active;
    if (!xterm.modes.showCursor || !this.stream.ready) return undefined;
    const focused = xterm.element?.classList.contains("focus");
    const { shape, blinks } = cursorOf(xterm);
    if (blinks && focused) {
      const since = performance.now() - this.blinkFrom;
      clearTimeout(this.drawTimer);
      this.drawTimer = setTimeout(() => this.changed(), blinkMs - (since % blinkMs));
      if (Math.floor(since / blinkMs) % 2 === 1) return undefined;
    }
    const from = Math.min(buffer.cursorX, xterm.cols - 1);
    const width =
      buffer
        .getLine(buffer.baseY + buffer.cursorY)
        ?.getCell(from)
        ?.getWidth() || 1;
    return { row: live[buffer.cursorY]!, mark: { kind: focused ? shape : "outline", from, to: from + width } };
  }

  private guard(work: () => unknown): void {
    if (this.ended) return;
    try {
      work();
    } catch (error) {
      this.fail("exception", error);
    }
  }
}
