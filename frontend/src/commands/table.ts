// The one table of commands, which feeds the palette, the native menu, the tabs' menu and the keys.
import type { Terminal } from "../api/wire";
import { selectedTerminal, usePage } from "../state/store";
import { toastError } from "../state/toasts";

export const menus = ["File", "Edit", "View", "Terminal", "Agents", "Help"] as const;

export interface Command {
  /** Its name in config.toml, so never renamed. */
  id: string;
  title: string;
  /** Where it stands in the native menu; `group` sets it off from its neighbours there. */
  menu?: (typeof menus)[number];
  group?: string;
  /** The default shortcut. "Mod" is Cmd on macOS and Ctrl+Shift elsewhere, which no terminal program uses. */
  key?: string | { mac?: string; other?: string };
  /** Also lists it in the menu of each tab. */
  onTab?: boolean;
  /** It acts on what is on screen, so a terminal that a screen covers is not given to it. */
  onScreen?: boolean;
  /** While it is not enabled, its key goes to the terminal. */
  lendsKey?: boolean;
  /** `terminal` is the one whose menu was opened, or else the selected one. */
  enabled?: (terminal: Terminal | undefined) => boolean;
  /** A failure is shown to the person. */
  run: (terminal: Terminal | undefined) => unknown;
}

const table = new Map<string, Command>();

export function addCommands(commands: Command[]): void {
  for (const command of commands) table.set(command.id, command);
}

export function allCommands(): Command[] {
  return [...table.values()];
}

export function findCommand(id: string): Command | undefined {
  return table.get(id);
}

function subjectOf(command: Command): Terminal | undefined {
  return command.onScreen && usePage.getState().screen !== null ? undefined : selectedTerminal();
}

export function isEnabled(command: Command, terminal = subjectOf(command)): boolean {
  return command.enabled?.(terminal) ?? true;
}

export function runCommand(id: string, terminal?: Terminal): void {
  const command = table.get(id);
  if (!command || !isEnabled(command, terminal)) return;
  new Promise((resolve) => resolve(command.run(terminal ?? subjectOf(command)))).catch(toastError);
}

/** The `enabled` and `run` of a command that needs a terminal. */
export function onTerminal(
  run: (terminal: Terminal) => unknown,
  enabled: (terminal: Terminal) => boolean = () => true,
): Pick<Command, "enabled" | "run"> {
  return { enabled: (terminal) => !!terminal && enabled(terminal), run: (terminal) => terminal && run(terminal) };
}
