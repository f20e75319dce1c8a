import { openSocket, pageId } from "../api/endpoint";
import type { ViewMessage } from "../api/wire";
import { usePage } from "../state/store";
import { toast } from "../state/toasts";

export interface Listener {
  /** The socket is open, for the first time or again. */
  opened?(): void;
  message(message: ViewMessage): void;
  output?(bytes: Uint8Array): void;
  /** The socket was lost. Unless the channel is closed now, it attaches again. */
  dropped?(): void;
}

const maxHeldBytes = 4 << 20;
const encoder = new TextEncoder();

/** One viewer's socket. It outlives a crash of the host, after which attaching again is free. */
export class Channel {
  private socket: WebSocket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private waitMs = 0;
  private closed = false;
  /** What was typed while the socket was not open. */
  private held: Uint8Array<ArrayBuffer>[] = [];

  constructor(
    private readonly query: { terminal: string; safe?: "1"; preview?: "1" },
    private readonly listener: Listener,
  ) {
    this.attach();
  }

  /** Whether it is waiting to attach. */
  get waiting(): boolean {
    return !this.socket || this.socket.readyState === WebSocket.CLOSED;
  }

  send(message: ViewMessage): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  input(data: string | Uint8Array<ArrayBuffer>): void {
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(bytes);
    else if (this.held.reduce((sum, part) => sum + part.length, bytes.length) <= maxHeldBytes) this.held.push(bytes);
    else toast("The input was not sent: the host is not answering.", { tone: "error" });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private attach(): void {
    // Only the events socket looks for a host that is away; fifty views need not all do so.
    if (usePage.getState().link.state !== "live") {
      this.timer = setTimeout(() => this.attach(), 100);
      return;
    }
    const socket = (this.socket = openSocket("/v1/view", { ...this.query, page: pageId }));
    // A view that attaches again has a scrollback, and perhaps a place in it, which a preview would lose.
    delete this.query.preview;
    socket.onopen = () => {
      this.listener.opened?.();
      for (const bytes of this.held.splice(0)) socket.send(bytes);
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== "string") return this.listener.output?.(new Uint8Array(data));
      const message = JSON.parse(data) as ViewMessage;
      this.waitMs = 0;
      if (message.type === "error") toast(message.text ?? "The input was not taken.", { tone: "error" });
      else this.listener.message(message);
    };
    socket.onclose = () => {
      this.listener.dropped?.();
      this.waitMs = Math.min(this.waitMs * 2 || 100, 5000);
      if (!this.closed) this.timer = setTimeout(() => this.attach(), this.waitMs);
    };
  }
}
