// An id or a folder of another machine is written NAME:…, and a request that has one goes there by itself.
// This machine's name is "".

/** The machine of an id or a folder. `C:\src` is a folder here. */
export function machineOf(ref: string | null | undefined): string {
  return /^([^:/\\]+):(?!\\)/.exec(ref ?? "")?.[1] ?? "";
}

export function onMachine(machine: string, ref: string): string {
  return machine ? `${machine}:${ref}` : ref;
}

/** An id or a folder as its own machine knows it. */
export function withoutMachine(ref: string): string {
  const machine = machineOf(ref);
  return machine ? ref.slice(machine.length + 1) : ref;
}
