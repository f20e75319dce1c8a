import { useDraggable } from "@dnd-kit/core";
import { Columns2, ListPlus, Maximize2, Minimize2, Rows2, Search, X } from "lucide-react";
import { machineOf, withoutMachine } from "../../api/machines";
import { selectTerminal } from "../../state/focus";
import { nameOf, topicOf, type Named } from "../../state/names";
import { shortPath } from "../../state/paths";
import { usePage } from "../../state/store";
import { Clipped, StateBadge } from "../kit";
import { MachineMark } from "../machines/MachineMark";
import { Reconnect } from "../machines/Reconnect";
import { Ports } from "../projects/Ports";
import { CommandButton } from "../shell/CommandButton";
import type { Dragged } from "../shell/Dragging";

export type PanePlace = "alone" | "split" | "zoomed";

interface HeaderProps {
  terminal: Named;
  place: PanePlace;
}

export function PaneHeader({ terminal, place }: HeaderProps) {
  const { id, away } = terminal;
  const name = nameOf(terminal);
  const topic = topicOf(terminal);
  const homes = usePage((state) => state.homes);
  const machine = machineOf(id);
  const { setNodeRef, listeners } = useDraggable({
    id: `header ${id}`,
    data: { kind: "pane", id, label: name } satisfies Dragged,
    disabled: place !== "split",
  });
  return (
    <div className="pane-header">
      <div className="pane-heading" ref={setNodeRef} {...listeners} onClick={() => selectTerminal(id)}>
        <Clipped className="pane-name" text={name} />
        <MachineMark name={machine} />
        {(away || terminal.agent || !terminal.of_command || terminal.state !== "idle") && (
          <StateBadge terminal={terminal} />
        )}
        <span className={`pane-title truncate ${topic ? "" : "pane-folder"}`} title={terminal.cwd}>
          <bdi>{topic || withoutMachine(shortPath(terminal.cwd, homes))}</bdi>
        </span>
      </div>
      {away && <Reconnect name={machine} />}
      <div className="pane-buttons">
        {!away && <LiveButtons terminal={terminal} place={place} />}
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

/** What needs the terminal's machine. */
function LiveButtons({ terminal, place }: HeaderProps) {
  return (
    <>
      {machineOf(terminal.id) && <Ports key={`${terminal.foreground} ${terminal.turn_ended_at}`} terminal={terminal} />}
      {place !== "split" && (terminal.agent || !terminal.of_command) && (
        <CommandButton command="queue.open" icon={ListPlus} terminal={terminal} />
      )}
      {place !== "split" && <CommandButton command="terminal.find" icon={Search} terminal={terminal} />}
      <CommandButton command="split.right" icon={Columns2} terminal={terminal} />
      <CommandButton command="split.down" icon={Rows2} terminal={terminal} />
    </>
  );
}
