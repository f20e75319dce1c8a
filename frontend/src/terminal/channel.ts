import { pageId } from "../api/endpoint";
import { host } from "../api/link";
import { isSameTerminal, machineOf } from "../api/machines";
import { ViewPath, type Terminal, type ViewMessage } from "../api/wire";
import { nameOf } from "../state/names";
import { usePage } from "../state/store";
import { toast } from "../state/toasts";
import { sentence } from "../state/units";
import { isReport, Outbox } from "./outbox";

export interface Listener {
  /** The socket is open, for the first time or again. */
  opened?(): void;
  message?(message: ViewMessage): void;
  output?(bytes: Uint8Array): void;
  /** The socket was lost. Unless the channel is closed now, it attaches again. */
  dropped?(): void;
}

/** The query of `ViewPath`, less the terminal and the page. */
export type Query = Record<string, string>;

/** Each terminal's one channel: that of its view, or a closed one whose input has no answer yet. */
const channels = new Map<string, Channel>();

function utf8Bytes(text: string): string {
  if (/^[\x00-\x7f]*$/.test(text)) return text;
  const bytes = new TextEncoder().encode(text);
  let out = "";
  for (let at = 0; at < bytes.length; at += 8192) out += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return out;
}

/** One viewer's socket. It outlives a crash of the host, after which attaching again is free. */
export class Channel {
  private outbox: Outbox;
  private socket: WebSocket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private waitMs = 0;
  private closed = false;
  /** The terminal for which the input in the outbox was typed. */
  private typedFor: Terminal | undefined;

  /** `query` is asked at each attach, and told whether it is the first. */
  constructor(
    private readonly terminal: string,
    private query: (first: boolean) => Query,
    private listener: Listener,
  ) {
    const earlier = channels.get(terminal);
    this.outbox = earlier?.outbox ?? new Outbox(pageId);
    this.typedFor = earlier?.typedFor;
    earlier?.end();
    channels.set(terminal, this);
    this.attach();
  }

  get isOpen(): boolean {
    return this.socket !== undefined && this.socket.readyState === this.socket.OPEN;
  }

  send(message: ViewMessage): void {
    if (this.isOpen) this.socket?.send(JSON.stringify(message));
  }

  input(text: string): void {
    this.inputBytes(utf8Bytes(text));
  }

  /** Takes one character for each byte. */
  inputBytes(bytes: string): void {
    const row = usePage.getState().terminals.get(this.terminal);
    if (!row || !bytes || this.closed) return;
    if (row.away) {
      if (!isReport(bytes)) this.complain(`What you typed was not sent: ${machineOf(row.id)} is unreachable.`);
      return;
    }
    this.addressTo(row);
    if (this.outbox.add(bytes, row, performance.now())) this.flush();
    else this.complain("The input was not sent: too much is waiting for the host already.");
  }

  endLine(): void {
    this.outbox.endLine();
  }

  /** Ends the viewer. The socket stays for as long as input has no answer. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.listener = {};
    if (this.outbox.empty) return this.end();
    // The safe view's attach is free.
    this.query = () => ({ safe: "1" });
    this.send({ type: "hide" });
  }

  private end(): void {
    this.closed = true;
    if (channels.get(this.terminal) === this) channels.delete(this.terminal);
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }

  /** Drops what was typed for an earlier terminal with the same id. */
  private addressTo(row: Terminal): void {
    if (this.typedFor && !isSameTerminal(this.typedFor, row)) {
      if (this.outbox.holdsTyping) this.complain("The last keys were for an earlier terminal, and were not sent.");
      this.outbox = new Outbox(pageId);
    }
    this.typedFor = row;
  }

  private flush(): void {
    if (this.isOpen) for (const keys of this.outbox.takeUnsent()) this.send({ type: "input", keys });
  }

  private complain(text: string): void {
    const row = usePage.getState().terminals.get(this.terminal);
    toast(row ? `${nameOf(row)}: ${text}` : sentence(text), { tone: "error", key: `input ${this.terminal}` });
  }

  private attach(): void {
    const { link, terminals } = usePage.getState();
    if (this.closed && !terminals.has(this.terminal)) {
      if (this.outbox.holdsTyping) this.complain("The last keys may not have arrived: their terminal is closed.");
      return this.end();
    }
    // Only the events socket looks for a host that is away.
    if (link.state !== "live" || terminals.get(this.terminal)?.away) {
      this.waitMs = 0;
      this.timer = setTimeout(() => this.attach(), 100);
      return;
    }
    const query = { ...this.query(!this.socket), terminal: this.terminal, page: pageId };
    const socket = (this.socket = host.openSocket(ViewPath, query));
    socket.onopen = () => {
      const row = usePage.getState().terminals.get(this.terminal);
      if (row) this.addressTo(row);
      if (this.closed && this.outbox.empty) return this.end();
      this.listener.opened?.();
      this.outbox.rewind();
      this.flush();
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.waitMs = 0;
      if (typeof data === "string") this.receive(JSON.parse(data) as ViewMessage);
      else this.listener.output?.(new Uint8Array(data));
    };
    socket.onclose = () => {
      this.waitMs = Math.min(this.waitMs * 2 || 100, 5000);
      this.timer = setTimeout(() => this.attach(), this.waitMs);
      this.listener.dropped?.();
    };
  }

  private receive(message: ViewMessage): void {
    const { type, seq = 0, text = "the input was not taken" } = message;
    if (type === "error") return this.complain(text);
    if (type !== "taken" && type !== "dropped") return this.listener.message?.(message);
    const typed = this.outbox.answered(seq);
    if (typed && type === "dropped") this.complain(text);
    if (this.closed && this.outbox.empty) this.end();
  }
}
