// What the person can ask of a checkout's commands. Each first has an untrusted one reviewed.
import { host } from "../../api/link";
import type { Duty, Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { openDialog, toast, toastError } from "../kit";
import { TrustDialog } from "./TrustDialog";

async function onceTrusted({ root, role, name }: Duty, work: () => Promise<unknown>): Promise<void> {
  const { commands, problem } = await host.call("project.file", { folder: root });
  if (problem || commands.some((command) => command.role === role && command.name === name && !command.trusted)) {
    openDialog(<TrustDialog folder={root} action="Trust and run" onTrusted={() => void work().catch(toastError)} />);
  } else {
    await work();
  }
}

/** It leaves the selection alone: a server is started beside the work, and seldom watched. */
export function startRun(root: string, name: string): Promise<void> {
  return onceTrusted({ root, role: "run", name }, () => host.call("project.run", { folder: root, name }));
}

export async function stopRun(root: string, name: string): Promise<void> {
  await host.call("project.stop", { folder: root, name });
}

export function runSetup(root: string): Promise<void> {
  return onceTrusted({ root, role: "setup" }, async () => {
    const { id } = await host.call("project.setup", { folder: root, name: "" });
    selectTerminal(id);
  });
}

export function retrySetup({ id }: Terminal, duty: Duty): Promise<void> {
  return onceTrusted(duty, () => host.call("terminal.restart", { terminal: id }));
}

export function checkAndTell(root: string): Promise<void> {
  return onceTrusted({ root, role: "check" }, async () => {
    const { result, terminal } = await host.call("project.check", { folder: root });
    if (result === "passed") toast("The check passed.");
    else if (terminal) toast("The check failed.", { action: { label: "Show", run: () => selectTerminal(terminal) } });
  });
}
