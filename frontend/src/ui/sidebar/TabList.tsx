// One menu and one card serve all tabs: with 500 of them, a set for each doubled the page's memory.
import { RadioGroup, RadioItem } from "@radix-ui/react-context-menu";
import { useState, type ReactNode } from "react";
import { allCommands } from "../../commands/table";
import { setColor } from "../../commands/tabs";
import { tabColors, tabOf } from "../../layout/layout";
import { usePage } from "../../state/store";
import { CommandMenu } from "../shell/CommandMenu";
import { pointAt, tabAt } from "./TabCard";

function menu(): string[][] {
  const ids = allCommands().flatMap(({ id, onTab }) => (onTab ? id : []));
  const of = (prefix: string) => ids.filter((id) => id.startsWith(prefix));
  return [of("tab."), of("split."), ids.filter((id) => !/^(tab|split)\./.test(id)), ["tab.close"]];
}

export function TabList({ children }: { children: ReactNode }) {
  const [id, setId] = useState("");
  return (
    <CommandMenu terminal={id} sections={menu} extra={<Colors id={id} />}>
      <div
        className="sidebar-list"
        onContextMenu={(event) => {
          const clicked = tabAt(event.target);
          if (clicked) setId(clicked);
          else event.preventDefault();
        }}
        onPointerMove={({ target, buttons }) => buttons === 0 && pointAt(tabAt(target))}
        onPointerLeave={() => pointAt(undefined)}
        onPointerDown={({ target }) => pointAt(tabAt(target), "never")}
        onScroll={({ currentTarget }) => currentTarget.matches(":focus-within") || pointAt(undefined)}
        onFocus={({ target }) => target.matches(".row-button:focus-visible") && pointAt(tabAt(target), "now")}
        onBlur={() => pointAt(undefined)}
      >
        {children}
      </div>
    </CommandMenu>
  );
}

function Colors({ id }: { id: string }) {
  const current = usePage((state) => tabOf(state.layout, id)?.color);
  return (
    <RadioGroup className="swatches" aria-label="Colour" value={current ?? "none"}>
      {[undefined, ...tabColors].map((color) => (
        <RadioItem
          key={color ?? "none"}
          value={color ?? "none"}
          aria-label={color ?? "no colour"}
          title={color ?? "no colour"}
          data-color={color}
          onSelect={() => setColor(id, color)}
        />
      ))}
    </RadioGroup>
  );
}
