import * as Menu from "@radix-ui/react-context-menu";
import { ChevronDown } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "../kit";

interface OtherWaysProps {
  /** `run` comes once the menu has given the keys back, so that it can move them. */
  ways: { title: string; run: () => void }[];
  disabled: boolean;
}

/** The height of a menu's item, and of its frame with a gap to the button. */
const itemPx = 28;
const framePx = 14;

/** The page's menus open where a right click is. This one never covers its button, or a double click would choose. */
function open(button: Element, items: number): void {
  const { top, right, bottom } = button.getBoundingClientRect();
  const height = items * itemPx + framePx;
  const clientY = bottom + height + 8 < innerHeight ? bottom + 4 : top - height;
  button.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX: right, clientY }));
}

export function OtherWays({ ways, disabled }: OtherWaysProps) {
  const chosen = useRef<() => void>(undefined);
  const runChosen = () => {
    if (chosen.current) queueMicrotask(chosen.current);
    chosen.current = undefined;
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild disabled={disabled}>
        <IconButton
          className="button-plain"
          icon={ChevronDown}
          label="Other ways to land"
          // A tooltip would lie over the menu.
          title={undefined}
          aria-haspopup="menu"
          aria-disabled={disabled}
          onClick={({ currentTarget }) => open(currentTarget, ways.length)}
        />
      </Menu.Trigger>
      <Menu.Portal>
        {/* Esc closes only the menu, and not the dialog or the panel that it is in. */}
        <Menu.Content
          className="menu"
          collisionPadding={8}
          onCloseAutoFocus={runChosen}
          onKeyDown={(event) => event.key === "Escape" && event.stopPropagation()}
        >
          {ways.map(({ title, run }) => (
            <Menu.Item key={title} className="menu-item" onSelect={() => (chosen.current = run)}>
              {title}
            </Menu.Item>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
