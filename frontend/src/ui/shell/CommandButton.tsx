import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import type { Terminal } from "../../api/wire";
import { useShortcuts } from "../../commands/shortcuts";
import { findCommand, runCommand } from "../../commands/table";
import { IconButton } from "../kit";

type Props = ComponentProps<"button"> & { command: string; icon: LucideIcon; terminal?: Terminal };

/** Runs a command, and names its shortcut on hover. */
export function CommandButton({ command, terminal, ...rest }: Props) {
  const key = useShortcuts()(command);
  const title = findCommand(command)?.title;
  if (!title) return null;
  return (
    <IconButton
      label={title}
      title={key ? `${title} (${key})` : title}
      onClick={() => runCommand(command, terminal)}
      {...rest}
    />
  );
}
