import { call } from "../api/call";
import { copyText, platform } from "../api/system";
import type { Terminal } from "../api/wire";
import { selectTerminal } from "../state/actions";
import { longestIn, mayAskToNotify } from "../state/attention";
import { listTerminals, usePage } from "../state/store";
import { toast } from "../state/toasts";
import { mountOf, viewOf } from "../terminal/mounts";
import { confirm, formatSpan } from "../ui/kit";
import { pasteClipboard } from "../ui/stage/paste";
import { onTerminal, type Command } from "./table";

async function copy({ id }: Terminal): Promise<void> {
  // The safe view's selection is the page's own.
  const text = viewOf(id)?.xterm.getSelection() || getSelection()?.toString();
  if (text) await copyText(text);
}

async function restart(terminal: Terminal): Promise<void> {
  if (terminal.status === "running") {
    const description = "The running program is ended first. Its output stays.";
    if (!(await confirm({ title: "Restart the program?", description, action: "Restart", danger: true }))) return;
  }
  await call("terminal.restart", { terminal: terminal.id });
  selectTerminal(terminal.id);
}

async function remount({ id }: Terminal): Promise<void> {
  const decision = await mountOf(id)?.retry();
  if (!decision || decision.admitted) return;
  const wait = decision.retry_in_ms ? ` Try again in ${formatSpan(decision.retry_in_ms + 999)}.` : "";
  const why = decision.refusal === "cap" ? "its budget is spent" : `the host refused (${decision.refusal})`;
  toast(`The view was not redrawn: ${why}.${wait}`, { key: `remount ${id}` });
}

/** Goes to the terminal that has waited longest; from there to the next; and then to those that are done. */
function jump(from: Terminal | undefined): void {
  const waiting = longestIn("waiting");
  const queue = [...waiting, ...longestIn("done")];
  const next = queue[waiting.findIndex(({ id }) => id === from?.id) + 1] ?? queue[0];
  if (next) selectTerminal(next.id);
  else toast("No terminal needs you.");
}

async function resumeAll(): Promise<void> {
  const failed = (await call("agent.resume_all", {})).filter(({ error }) => error);
  if (failed[0]) throw new Error(`${failed.length} could not be resumed: ${failed[0].error}`);
}

// macOS has its own Edit menu.
const inEditMenu = platform === "mac" ? {} : ({ menu: "Edit", group: "clipboard" } as const);

export const terminalCommands: Command[] = [
  { id: "edit.copy", title: "Copy", ...inEditMenu, key: "Mod+C", ...onTerminal(copy) },
  { id: "edit.paste", title: "Paste", ...inEditMenu, key: "Mod+V", ...onTerminal(({ id }) => pasteClipboard(id)) },
  {
    id: "edit.select_all",
    title: "Select all",
    ...inEditMenu,
    key: "Mod+A",
    ...onTerminal(({ id }) => viewOf(id)?.xterm.selectAll()),
  },
  {
    id: "terminal.find",
    title: "Find in terminal",
    menu: "Edit",
    key: "Mod+F",
    ...onTerminal(({ id }) => {
      selectTerminal(id, { focus: false });
      usePage.setState({ finding: id });
      document.querySelector<HTMLInputElement>(".find input")?.focus();
    }),
  },
  {
    id: "terminal.restart",
    title: "Restart program",
    menu: "Terminal",
    group: "mend",
    onTab: true,
    ...onTerminal(restart),
  },
  {
    id: "terminal.remount",
    title: "Redraw view",
    menu: "Terminal",
    group: "mend",
    ...onTerminal(remount, ({ id }) => mountOf(id) !== undefined),
  },
  { id: "agent.next_waiting", title: "Go to the longest waiting", menu: "Agents", key: "Mod+J", run: jump },
  {
    id: "agent.resume",
    title: "Resume conversation",
    menu: "Agents",
    group: "resume",
    onTab: true,
    ...onTerminal(
      ({ id }) => call("agent.resume", { terminal: id }).then(() => selectTerminal(id)),
      (terminal) => !!terminal.resumable,
    ),
  },
  {
    id: "agent.resume_all",
    title: "Resume all",
    menu: "Agents",
    group: "resume",
    enabled: () => listTerminals().some((terminal) => terminal.resumable),
    run: resumeAll,
  },
  {
    id: "agent.allow_notifications",
    title: "Allow notifications in this browser",
    enabled: mayAskToNotify,
    run: () => Notification.requestPermission(),
  },
];
