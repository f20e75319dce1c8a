// Connects the table of commands to the keyboard and to the native menu.
import { desktop } from "../api/desktop";
import { platform } from "../api/system";
import { usePage, useTopic, watch } from "../state/store";
import { isDialogOpen } from "../ui/kit/Dialog";
import { bindings, displayKey, shortcutOf } from "./keys";
import { allCommands, menus, runCommand } from "./table";

let bound = new Map<string, string>();

/** A hook that gives what finds a command's shortcut, as it is shown; "" if it has none. */
export function useShortcuts(): (id: string | undefined) => string {
  useTopic("settings");
  return (id) => displayKey(bound.get(id ?? "") ?? "");
}

export function listenForShortcuts(): void {
  watch(
    (state) => state.topics.settings,
    (settings) => {
      bound = bindings(allCommands(), settings?.keys ?? {});
      showMenu();
    },
  );
  addEventListener("keydown", onKey, { capture: true });
  keepKeysWhereTheyWentDown();
  desktop?.onCommand((id) => isDialogOpen() || runCommand(id));
}

// A key's keypress goes to whatever took the focus during its keydown. So the Esc that closes a
// panel would reach the terminal too, and interrupt an agent.
function keepKeysWhereTheyWentDown(): void {
  let downIn: EventTarget | null = null;
  addEventListener("keydown", (event) => (downIn = event.target), { capture: true });
  const stopStray = (event: Event) => {
    if (event.target === downIn) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keypress", stopStray, { capture: true });
}

function showMenu(): void {
  const items = menus.flatMap((menu) => {
    const commands = allCommands().filter((command) => command.menu === menu);
    const groups = [...new Set(commands.map((command) => command.group))];
    return commands
      .sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group))
      .map(({ id, title, group }) => ({ id, label: title, menu, group, key: bound.get(id) }));
  });
  desktop?.setMenu(items);
}

function onKey(event: KeyboardEvent): void {
  const target = event.target instanceof Element ? event.target : document.body;
  if (event.isComposing || event.getModifierState("AltGraph") || target.closest("[data-records-keys]")) return;
  const shortcut = shortcutOf(event);
  const id = [...bound].find(([, key]) => key === shortcut)?.[0];
  if (id === undefined) return;
  // Outside a terminal the system edits text. On macOS it also fires copy and paste events inside one.
  if (id.startsWith("edit.") && !target.closest("[data-keys]")) return;
  if (platform === "mac" && (shortcut === "Cmd+C" || shortcut === "Cmd+V")) return;

  event.preventDefault();
  event.stopPropagation();
  // A held key may walk through tabs, but must not open or close a dozen.
  if (event.repeat && !/^(tab\.(next|previous|move)|font\.)/.test(id)) return;
  if (!isDialogOpen() && usePage.getState().link.state !== "down") runCommand(id);
}
