import * as Menu from "@radix-ui/react-context-menu";
import { Fragment, type ReactElement, type ReactNode } from "react";
import { useShortcuts } from "../../commands/shortcuts";
import { findCommand, isEnabled, runCommand } from "../../commands/table";
import { returnFocus } from "../../state/focus";
import { useTerminal } from "../../state/store";

interface CommandMenuProps {
  terminal: string;
  /** Ids of commands, with a line between sections. Asked for when the menu opens. */
  sections: () => string[][];
  /** Stands after the first section. */
  extra?: ReactNode;
  children: ReactElement;
}

/** The context menu of a tab or a pane. */
export function CommandMenu({ children, ...items }: CommandMenuProps) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>{children}</Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" collisionPadding={8} onCloseAutoFocus={keepFocus}>
          <Items {...items} />
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

// The command that was chosen may have put the keys somewhere.
function keepFocus(event: Event): void {
  event.preventDefault();
  returnFocus(null);
}

function Items({ terminal: id, sections, extra }: Omit<CommandMenuProps, "children">) {
  const terminal = useTerminal(id);
  const shortcut = useShortcuts();
  return sections()
    .map((ids) => ids.flatMap((name) => findCommand(name) ?? []).filter((command) => isEnabled(command, terminal)))
    .filter((commands) => commands.length > 0)
    .map((commands, i) => (
      <Fragment key={i}>
        {i > 0 && <Menu.Separator className="menu-line" />}
        {commands.map((command) => (
          <Menu.Item
            key={command.id}
            className="menu-item"
            onSelect={() => queueMicrotask(() => runCommand(command.id, terminal))}
          >
            {command.title}
            <kbd>{shortcut(command.id)}</kbd>
          </Menu.Item>
        ))}
        {i === 0 && extra}
      </Fragment>
    ));
}
