import { host } from "../api/link";
import { copyText, platform } from "../api/system";
import type { Terminal } from "../api/wire";
import { handOver, openFind, selectTerminal } from "../state/focus";
import { mayAskToNotify } from "../state/attention";
import { confirm } from "../state/dialogs";
import { stateOf } from "../state/standing";
import { reachable, settingsAt } from "../state/machines";
import { jumper } from "../state/need";
import { listTerminals, until, usePage } from "../state/store";
import { toast } from "../state/toasts";
import { formatSpan } from "../state/units";
import { retryView, viewOf } from "../terminal";
import { pasteClipboard } from "./paste";
import { onTerminal, type Command } from "./table";

async function copy({ id }: Terminal): Promise<void> {
  const text = await viewOf(id)?.selectedText();
  if (text) await copyText(text);
}

const noPrompts = "Berth sees no prompt here: the shell does not mark them.";

async function copyOutput({ id }: Terminal): Promise<void> {
  const text = await viewOf(id)?.commandOutput();
  if (text) await copyText(text);
  toast(text ? "Copied the command's output." : text === "" ? "That command printed nothing." : noPrompts);
}

async function jumpToPrompt({ id }: Terminal, way: -1 | 1): Promise<void> {
  if (await viewOf(id)?.jumpToPrompt(way)) return;
  if (way > 0) viewOf(id)?.scroll("bottom");
  else toast("There is no earlier prompt.");
}

/** Starts a terminal's next run, to which the keys that are typed meanwhile go. */
function startRun(op: "terminal.restart" | "agent.resume", { id }: Terminal): Promise<void> {
  return handOver(async () => {
    const { run } = await host.call(op, { terminal: id });
    await until(({ terminals }) => (terminals.get(id)?.run ?? run) >= run);
    selectTerminal(id);
  });
}

async function restart(terminal: Terminal): Promise<void> {
  if (terminal.status === "running") {
    const description = "The running program is ended first. Its output stays.";
    if (!(await confirm({ title: "Restart the program?", description, action: "Restart", danger: true }))) return;
  }
  await startRun("terminal.restart", terminal);
}

async function remount({ id }: Terminal): Promise<void> {
  selectTerminal(id);
  const decision = await retryView(id);
  if (!decision || decision.admitted) return;
  const wait = decision.retry_in_ms ? ` Try again in ${formatSpan(decision.retry_in_ms + 999)}.` : "";
  const why = decision.refusal === "cap" ? "its budget is spent" : `the host refused (${decision.refusal})`;
  toast(`The view was not redrawn: ${why}.${wait}`, { key: `remount ${id}` });
}

/** Resumes an agent whose turn was cut off, and has it go on with that, and then with its queue. */
async function carryOn(terminal: Terminal): Promise<void> {
  const { id, run } = terminal;
  const text = settingsAt(usePage.getState(), id)?.limits.prompt ?? "";
  await startRun("agent.resume", terminal);
  await host.call("queue.add", { terminal: id, text, first: true, key: `after run ${run}` });
  await host.call("queue.continue", { terminal: id });
}

const nextInNeed = jumper();

function jump(from: Terminal | undefined): void {
  const next = nextInNeed(listTerminals(), from);
  if (next) selectTerminal(next.id);
  else toast("No terminal needs you.");
}

async function resumeAll(): Promise<void> {
  const all = await Promise.all(reachable().map((machine) => host.callOn(machine, "agent.resume_all", {})));
  const failed = all.flat().filter(({ error }) => error);
  if (failed[0]) throw new Error(`${failed.length} could not be resumed: ${failed[0].error}`);
}

// macOS has its own Edit menu.
const inEditMenu = { onScreen: true, ...(platform !== "mac" && ({ menu: "Edit", group: "clipboard" } as const)) };

const scrolling = (key: string) => ({ menu: "View", group: "scroll", key: `Mod+${key}`, onScreen: true }) as const;

export const terminalCommands: Command[] = [
  { id: "edit.copy", title: "Copy", ...inEditMenu, key: "Mod+C", ...onTerminal(copy) },
  { id: "edit.paste", title: "Paste", ...inEditMenu, key: "Mod+V", ...onTerminal(({ id }) => pasteClipboard(id)) },
  {
    id: "edit.select_all",
    title: "Select all",
    ...inEditMenu,
    key: "Mod+A",
    ...onTerminal(({ id }) => viewOf(id)?.selectAll()),
  },
  {
    id: "terminal.find",
    title: "Find in terminal",
    menu: "Edit",
    key: "Mod+F",
    ...onTerminal(({ id }) => openFind(id)),
  },
  { id: "prompt.previous", title: "Previous prompt", ...scrolling("Up"), ...onTerminal((at) => jumpToPrompt(at, -1)) },
  { id: "prompt.next", title: "Next prompt", ...scrolling("Down"), ...onTerminal((at) => jumpToPrompt(at, 1)) },
  {
    id: "scroll.top",
    title: "Scroll to the top",
    ...scrolling("Home"),
    ...onTerminal(({ id }) => viewOf(id)?.scroll("top")),
  },
  {
    id: "scroll.bottom",
    title: "Scroll to the bottom",
    ...scrolling("End"),
    ...onTerminal(({ id }) => viewOf(id)?.scroll("bottom")),
  },
  {
    id: "edit.copy_output",
    title: "Copy the command's output",
    menu: "Edit",
    group: "clipboard",
    key: "Mod+Y",
    onScreen: true,
    ...onTerminal(copyOutput),
  },
  {
    id: "terminal.restart",
    title: "Restart program",
    menu: "Terminal",
    group: "mend",
    onTab: true,
    onScreen: true,
    ...onTerminal(restart),
  },
  {
    id: "terminal.remount",
    title: "Redraw view",
    menu: "Terminal",
    group: "mend",
    ...onTerminal(remount, ({ id }) => viewOf(id) !== undefined),
  },
  { id: "agent.next_waiting", title: "Go to the next that needs you", menu: "Agents", key: "Mod+J", run: jump },
  {
    id: "agent.resume",
    title: "Resume conversation",
    menu: "Agents",
    group: "resume",
    onTab: true,
    ...onTerminal(
      (terminal) => startRun("agent.resume", terminal),
      (terminal) => !!terminal.resumable,
    ),
  },
  {
    id: "agent.continue",
    title: "Continue the interrupted turn",
    menu: "Agents",
    group: "resume",
    ...onTerminal(carryOn, (terminal) => !!terminal.resumable && stateOf(terminal) === "interrupted"),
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
