// An id or a folder of another machine is written NAME:…, and a request that has one goes there by itself.
// This machine's name is "".
import { platform } from "./system";
import type { Terminal } from "./wire";

/** The machine of an id or a folder. `C:\src` is a folder here, and on Windows so is `C:/src`. */
export function machineOf(ref: string | null | undefined, system = platform): string {
  const name = /^([^:/\\]+):(?!\\)/.exec(ref ?? "")?.[1] ?? "";
  return system === "windows" && name.length === 1 ? "" : name;
}

export function onMachine(machine: string, ref: string): string {
  return machine ? `${machine}:${ref}` : ref;
}

/** An id or a folder as its own machine knows it. */
export function withoutMachine(ref: string): string {
  const machine = machineOf(ref);
  return machine ? ref.slice(machine.length + 1) : ref;
}

/** Whether two rows of one id are one terminal: a machine that is built anew gives out its ids again. */
export function isSameTerminal(was: Terminal, now: Terminal | undefined): boolean {
  // The first release's host gives a time with more digits than it stores.
  return now !== undefined && Math.abs(Date.parse(was.created_at) - Date.parse(now.created_at)) <= 1;
}
