import { MaxInputBytes, type Keys, type Terminal } from "../api/wire";

/** Keys that follow each other this closely are one line being typed. A new shell would run the rest of one. */
const burstMs = 1000;
const shellBurstMs = 30_000;
/** What each entry counts for beyond its bytes, so that a held key cannot fill the memory. */
const entryCost = 64;
/** Focus and mouse reports, which the person did not type. */
const report = /^\x1b\[([IO]$|M|<\d+;\d+;\d+[Mm]$)/;

/** Shared by all terminals, so that the host never sees a number twice from this page. */
let lastSeq = 0;

export function isReport(data: string): boolean {
  return report.test(data);
}

type Target = Pick<Terminal, "run" | "status"> & { shell?: boolean };

interface Entry {
  keys: Keys;
  cost: number;
  typed: boolean;
}

/** One terminal's input, from when it is typed until the host says what became of it. */
export class Outbox {
  private entries: Entry[] = [];
  private cost = 0;
  /** How many entries, from the first, went out on the present socket. */
  private sent = 0;
  private burst: { run: number; until: number } | undefined;

  constructor(private readonly sender: string) {}

  get empty(): boolean {
    return this.entries.length === 0;
  }

  /** Whether any of what waits was typed by the person. */
  get holdsTyping(): boolean {
    return this.entries.some((entry) => entry.typed);
  }

  /** Takes input, one character to a byte. False if too much is waiting already. */
  add(bytes: string, terminal: Target, now: number): boolean {
    if (this.cost + bytes.length > 2 * MaxInputBytes) return false;
    const typed = !isReport(bytes);
    const run = typed ? this.runFor(bytes, terminal, now) : terminal.run;
    const cost = bytes.length + entryCost;
    this.entries.push({ keys: { run, sender: this.sender, seq: ++lastSeq, data: btoa(bytes) }, cost, typed });
    this.cost += cost;
    return true;
  }

  /** The person has turned to something else, so the next key begins a line. */
  endLine(): void {
    this.burst = undefined;
  }

  /** What the present socket has not carried yet. */
  takeUnsent(): Keys[] {
    const unsent = this.entries.slice(this.sent);
    this.sent = this.entries.length;
    return unsent.map((entry) => {
      const { keys } = entry;
      entry.keys = { ...keys, again: true };
      return keys;
    });
  }

  /** The next socket carries again all that has no answer. */
  rewind(): void {
    this.sent = 0;
  }

  /** Forgets an entry that the host answered, and says whether the person typed it. */
  answered(seq: number): boolean {
    const entry = this.entries[0];
    if (entry?.keys.seq !== seq) return false;
    this.entries.shift();
    this.sent--;
    this.cost -= entry.cost;
    return entry.typed;
  }

  // Nobody stops in the middle of a word because the program changed. The rest of the line belongs
  // to the run in which it began, up to a pause or a control key such as Enter.
  private runFor(bytes: string, { run, status, shell }: Target, now: number): number {
    const begun = this.burst && now < this.burst.until ? this.burst.run : undefined;
    const goesOn = (begun !== undefined || status === "running") && !/[\x00-\x1f]/.test(bytes);
    this.burst = goesOn ? { run: begun ?? run, until: now + (shell ? shellBurstMs : burstMs) } : undefined;
    return begun ?? run;
  }
}
