import { useDraggable } from "@dnd-kit/core";
import { Columns2, ListPlus, Maximize2, Minimize2, Rows2, Search, X } from "lucide-react";
import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf, shortPath, topicOf } from "../../state/names";
import { usePage } from "../../state/store";
import { Clipped, StateBadge } from "../kit";
import { CommandButton } from "../shell/CommandButton";
import type { Dragged } from "../shell/Dragging";

export type PanePlace = "alone" | "split" | "zoomed";

export function PaneHeader({ terminal, place }: { terminal: Terminal; place: PanePlace }) {
  const { id } = terminal;
  const name = nameOf(terminal);
  const topic = topicOf(terminal);
  const home = usePage((state) => state.home);
  const { setNodeRef, listeners } = useDraggable({
    id: `header ${id}`,
    data: { kind: "pane", id, label: name } satisfies Dragged,
    disabled: place !== "split",
  });
  return (
    <div className="pane-header">
      <div className="pane-heading" ref={setNodeRef} {...listeners} onClick={() => selectTerminal(id)}>
        <Clipped className="pane-name" text={name} />
        {(terminal.agent || !terminal.of_command || terminal.state !== "idle") && <StateBadge terminal={terminal} />}
        <span className={`pane-title truncate ${topic ? "" : "pane-folder"}`} title={terminal.cwd}>
          <bdi>{topic || shortPath(terminal.cwd, home)}</bdi>
        </span>
      </div>
      <div className="pane-buttons">
        {place !== "split" && (terminal.agent || !terminal.of_command) && (
          <CommandButton command="queue.open" icon={ListPlus} terminal={terminal} />
        )}
        {place !== "split" && <CommandButton command="terminal.find" icon={Search} terminal={terminal} />}
        <CommandButton command="split.right" icon={Columns2} terminal={terminal} />
        <CommandButton command="split.down" icon={Rows2} terminal={terminal} />
        {place !== "alone" && (
          <CommandButton
            command="split.zoom"
            icon={place === "zoomed" ? Minimize2 : Maximize2}
            terminal={terminal}
            aria-pressed={place === "zoomed"}
          />
        )}
        {place === "split" && <CommandButton command="tab.close" icon={X} terminal={terminal} />}
      </div>
    </div>
  );
}
