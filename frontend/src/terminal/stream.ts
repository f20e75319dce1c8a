import type { Terminal } from "@xterm/xterm";
import { notAnswering } from "../api/link";
import type { Answer, Decision, Extent, Question, ViewMessage } from "../api/wire";
import { Channel } from "./channel";
import { textStart } from "./rows";
import { StallWatch } from "./stall";

export interface StreamOwner {
  /** Runs work that may throw. */
  guard(work: () => void): void;
  opened(): void;
  /** Output has been parsed. */
  written(snapshot: boolean): void;
  stalled(): void;
  refused(decision: Decision): void;
}

interface Asked {
  question: Question;
  resolve: (answer: Answer) => void;
  reject: (error: Error) => void;
}

/** A full reset, and what that leaves as it was in xterm.js: the cursor, and a program's colours. */
export const reset = "\x1bc\x1b[?25h\x1b[?12l\x1b[20l\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07";
const resetBytes = new TextEncoder().encode(reset);
/** A small part of what the host sends without an ack, so that a trickle of output needs few. */
const ackBytes = 16 << 10;

/** Writes before it returns, unless the parser is stuck. xterm.js does so only after input. */
export function writeNow(xterm: Terminal, data: string | Uint8Array, written?: () => void): void {
  xterm.input("");
  xterm.write(data, written);
}

/** Keeps an xterm.js equal to a terminal's screen, and asks the host about the rest of its text. */
export class Stream {
  readonly channel: Channel;
  /** What lies above the screen that xterm.js holds. */
  extent: Extent = { first: textStart, top: textStart };
  /** Whether a snapshot has come. */
  ready = false;
  /** Whether a snapshot is being written. */
  restoring = false;
  private coming: ViewMessage | undefined;
  /** Before the first socket opens, questions wait for it. After one is lost, they fail. */
  private lost = false;
  private unacked = 0;
  private unwritten = 0;
  private lastAsked = 0;
  private readonly asked = new Map<number, Asked>();
  private readonly stall: StallWatch;

  constructor(
    terminal: string,
    private readonly xterm: Terminal,
    private readonly owner: StreamOwner,
  ) {
    this.stall = new StallWatch(
      () => owner.stalled(),
      () => document.hidden,
    );
    this.channel = new Channel(terminal, (first) => ({ screen: "1", show: first ? "1" : "" }), {
      opened: () => {
        this.lost = false;
        owner.opened();
        for (const [seq, { question }] of this.asked) this.channel.send({ type: "ask", seq, question });
      },
      message: (message) => owner.guard(() => this.receive(message)),
      output: (bytes) => owner.guard(() => this.output(bytes)),
      dropped: () => this.forget(),
    });
  }

  /** Whether xterm.js is in the middle of a write. */
  get writing(): boolean {
    return this.unwritten > 0;
  }

  ask(question: Question): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.lost) return reject(new Error(notAnswering));
      this.asked.set(++this.lastAsked, { question, resolve, reject });
      this.channel.send({ type: "ask", seq: this.lastAsked, question });
    });
  }

  close(): void {
    this.channel.close();
    this.stall.stop();
    this.forget();
  }

  private forget(): void {
    this.lost = true;
    this.coming = undefined;
    this.unacked = 0;
    for (const { reject } of this.asked.values())
      reject(new Error("The terminal's text could not be read to its end."));
    this.asked.clear();
  }

  private receive(message: ViewMessage): void {
    const { type, seq = 0, answer, text, decision } = message;
    if (type === "snapshot" || type === "extent") {
      this.coming = message;
      if (!message.bytes) this.output(new Uint8Array());
    } else if (type === "answer") {
      if (answer) this.asked.get(seq)?.resolve(answer);
      else this.asked.get(seq)?.reject(new Error(text));
      this.asked.delete(seq);
    } else if (type === "refused" && decision) {
      this.owner.refused(decision);
    }
  }

  // A snapshot is one frame. With its reset it is one write, so that no blank screen is ever drawn.
  private output(bytes: Uint8Array): void {
    const { type, cols = 0, rows = 0, extent } = this.coming ?? {};
    const snapshot = type === "snapshot";
    this.coming = undefined;
    let data = bytes;
    if (snapshot) {
      data = new Uint8Array(resetBytes.length + bytes.length);
      data.set(resetBytes);
      data.set(bytes, resetBytes.length);
    }
    this.unwritten++;
    this.stall.began();
    this.restoring = snapshot;
    if (snapshot) this.xterm.resize(cols, rows);
    writeNow(this.xterm, data, () => {
      this.unwritten--;
      this.restoring = false;
      this.stall.finished();
      this.extent = extent ?? this.extent;
      this.ready ||= snapshot;
      this.unacked += bytes.length;
      if (this.unacked >= ackBytes) {
        this.channel.send({ type: "ack", bytes: this.unacked });
        this.unacked = 0;
      }
      this.owner.written(snapshot);
    });
  }
}
