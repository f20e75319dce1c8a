// Connects the table of commands to the keyboard and to the native menu.
import { desktop } from "../api/desktop";
import { platform } from "../api/system";
import { isDialogOpen } from "../state/dialogs";
import { usePage, useTopic, watch } from "../state/store";
import { bindings, displayKey, shortcutOf, workingKeys } from "./keys";
import { allCommands, findCommand, isEnabled, menus, runCommand } from "./table";

/** In a text field these undo and redo, whatever else they are bound to. */
const undoKeys = ["Cmd+Z", "Shift+Cmd+Z", "Ctrl+Shift+Z"];
const fields = "textarea, input:not([type=checkbox], [type=radio])";

/** The window has entries of its own for these, which work with no host. So do their keys. */
const quits = ["window.quit", "window.quit_and_stop"];

let bound = new Map<string, string>();

/** A hook that gives what finds a command's shortcut, as it is shown; "" if it has none. */
export function useShortcuts(): (id: string | undefined) => string {
  useTopic("settings");
  return (id) => displayKey(bound.get(id ?? "") ?? "");
}

export function bindCommands(): void {
  watch(
    (state) => state.topics.settings,
    (settings) => {
      bound = bindings(allCommands(), workingKeys(settings));
      showMenu();
    },
  );
  ignoreRepeatedPresses();
  desktop?.onCommand((id) => isDialogOpen() || runCommand(id));
}

function showMenu(): void {
  const items = menus.flatMap((menu) => {
    const commands = allCommands().filter((command) => command.menu === menu);
    const groups = [...new Set(commands.map((command) => command.group))];
    return commands
      .sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group))
      .map(({ id, title, group }) => ({ id, label: title, menu, group, key: bound.get(id) }));
  });
  desktop?.setMenu([...items, ...quits.map((id) => ({ id, label: "", menu: "", key: bound.get(id) }))]);
}

/** Runs the command that a key is bound to, and reports whether the key is used up. */
export function runShortcut(event: KeyboardEvent): boolean {
  const target = document.activeElement ?? document.body;
  if (event.getModifierState("AltGraph") || target.closest("[data-records-keys]")) return false;
  const shortcut = shortcutOf(event);
  const command = findCommand([...bound].find(([, key]) => key === shortcut)?.[0] ?? "");
  if (!command || (command.lendsKey && !isEnabled(command))) return false;
  // Outside a terminal the system edits text. On macOS it also fires copy and paste events inside one.
  const editsText =
    /^(edit|prompt|scroll)\./.test(command.id) || (undoKeys.includes(shortcut) && target.matches(fields));
  if (editsText && !target.closest("[data-keys]")) return false;
  if (platform === "mac" && event.eventPhase !== Event.NONE && (shortcut === "Cmd+C" || shortcut === "Cmd+V"))
    return false;

  // A key that is kept down may walk through tabs, but must not open or close a dozen.
  if (event.repeat && !/^(tab\.(next|previous|move)|font\.|prompt\.)/.test(command.id)) return true;
  const works = usePage.getState().link.state !== "down" || quits.includes(command.id);
  if (works && !isDialogOpen()) runCommand(command.id);
  return true;
}

/** A button does its work once for a double click, or for an Enter that is kept down. */
function ignoreRepeatedPresses(): void {
  const stop = (event: Event) => {
    const button = event.target instanceof Element && event.target.closest("button, [role=option], [role=menuitem]");
    // The arrows of Find are there to be clicked again and again.
    if (!button || button.closest("[role=search]")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && stop(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && stop(event), { capture: true });
}
