import * as Menu from "@radix-ui/react-context-menu";
import { ChevronDown } from "lucide-react";
import type { MouseEvent } from "react";
import { IconButton } from "../kit";

interface OtherWaysProps {
  ways: { title: string; run: () => void }[];
  disabled: boolean;
}

// The page has one kind of menu, which opens where a right click is.
function open({ currentTarget }: MouseEvent): void {
  const { right, bottom } = currentTarget.getBoundingClientRect();
  currentTarget.dispatchEvent(
    new window.MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX: right, clientY: bottom + 4 }),
  );
}

export function OtherWays({ ways, disabled }: OtherWaysProps) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild disabled={disabled}>
        <IconButton
          className="button-plain"
          icon={ChevronDown}
          label="Other ways to land"
          aria-haspopup="menu"
          aria-disabled={disabled}
          onClick={open}
        />
      </Menu.Trigger>
      <Menu.Portal>
        {/* Esc closes only the menu, and not the dialog or the panel that it is in. */}
        <Menu.Content
          className="menu"
          collisionPadding={8}
          onKeyDown={(event) => event.key === "Escape" && event.stopPropagation()}
        >
          {ways.map(({ title, run }) => (
            <Menu.Item key={title} className="menu-item" onSelect={run}>
              {title}
            </Menu.Item>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
