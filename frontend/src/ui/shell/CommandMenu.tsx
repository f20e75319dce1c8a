import * as Menu from "@radix-ui/react-context-menu";
import { Fragment, useRef, type ReactElement, type ReactNode } from "react";
import { useShortcuts } from "../../commands/shortcuts";
import { findCommand, isEnabled, runCommand } from "../../commands/table";
import { focusTerminal } from "../../state/actions";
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
  const chosen = useRef<() => void>(null);
  // The menu holds the keys until it has closed, so a command that takes them must wait for that.
  const closed = (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body) focusTerminal();
    if (chosen.current) setTimeout(chosen.current);
    chosen.current = null;
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>{children}</Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" collisionPadding={8} onCloseAutoFocus={closed}>
          <Items {...items} choose={(run) => (chosen.current = run)} />
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

type ItemsProps = Omit<CommandMenuProps, "children"> & { choose: (run: () => void) => void };

function Items({ terminal: id, sections, extra, choose }: ItemsProps) {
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
            onSelect={() => choose(() => runCommand(command.id, terminal))}
          >
            {command.title}
            <kbd>{shortcut(command.id)}</kbd>
          </Menu.Item>
        ))}
        {i === 0 && extra}
      </Fragment>
    ));
}
