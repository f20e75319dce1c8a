import { useDndContext, useDroppable } from "@dnd-kit/core";
import { useLayoutEffect, useRef } from "react";
import { desktop } from "../../api/desktop";
import { machineOf } from "../../api/machines";
import { pasteTransfer } from "../../commands/paste";
import { followFocusTo, selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { usePage, useTerminal } from "../../state/store";
import { showTerminal, useTrouble, viewOf } from "../../terminal";
import { features } from "../features";
import { toastError } from "../kit";
import { Boundary } from "../shell/Boundary";
import { CommandMenu } from "../shell/CommandMenu";
import { useDropSide, type Target } from "../shell/Dragging";
import { folderIsGone, LimitBar, SetupBar, StatusBar } from "./bars";
import { FindBar } from "./FindBar";
import { PaneHeader, type PanePlace } from "./PaneHeader";
import { SafeView } from "./SafeView";

const menu = [
  ["edit.copy", "edit.paste", "edit.select_all", "edit.copy_output", "terminal.find"],
  ["split.right", "split.down", "split.zoom", "split.detach"],
  ["terminal.remount", "tab.close"],
];

/** One terminal on screen. Its view lives outside React, and is only lent to `holder`. */
export function TerminalPane({ id, place }: { id: string; place: PanePlace }) {
  const terminal = useTerminal(id);
  const selected = usePage((state) => state.selected === id);
  const finding = usePage((state) => state.finding === id);
  const trouble = useTrouble(id);
  const holder = useRef<HTMLDivElement>(null);
  const dragging = useDndContext().active !== null;
  const dropSide = useDropSide(`pane ${id}`);
  useLayoutEffect(() => (holder.current ? showTerminal(id, holder.current) : undefined), [id]);
  if (!terminal) return null;

  return (
    <section
      className={`pane pane-${place}`}
      aria-label={nameOf(terminal)}
      data-pane={id}
      data-selected={selected}
      data-away={terminal.away}
      data-drop={dropSide}
      onFocus={() => followFocusTo(id)}
    >
      <PaneHeader terminal={terminal} place={place} />
      {(!terminal.duty || folderIsGone(terminal)) && <StatusBar terminal={terminal} />}
      {terminal.status === "running" && terminal.limited_until && <LimitBar id={id} until={terminal.limited_until} />}
      {terminal.needs_setup && !terminal.away && <SetupBar machine={machineOf(id)} agent={terminal.agent} />}
      {features.map(({ paneBanner: PaneBanner }, i) => (
        <Boundary key={i}>{PaneBanner && <PaneBanner terminal={terminal} />}</Boundary>
      ))}
      <div className="pane-body">
        <CommandMenu terminal={id} sections={() => menu}>
          <div
            className="pane-screen"
            data-keys
            onPasteCapture={(event) => {
              event.preventDefault();
              event.stopPropagation();
              pasteTransfer(id, event.clipboardData).catch(toastError);
            }}
            onDrop={({ dataTransfer }) => {
              // The window reports dropped files itself, with their paths.
              if (desktop && ["Files", "text/uri-list"].some((type) => dataTransfer.types.includes(type))) return;
              selectTerminal(id);
              pasteTransfer(id, dataTransfer).catch(toastError);
            }}
            onContextMenu={(event) => {
              // A program that asked for the mouse gets the click, unless Shift is held.
              if (viewOf(id)?.wantsMouse && !event.shiftKey) event.preventDefault();
            }}
          >
            <div className="pane-holder" ref={holder} />
            {trouble && <SafeView terminal={terminal} trouble={trouble} />}
          </div>
        </CommandMenu>
        {finding && <FindBar id={id} />}
      </div>
      {dragging && <DropArea id={id} />}
    </section>
  );
}

/** It is there only during a drag, as each new target makes every tab in the sidebar render again. */
function DropArea({ id }: { id: string }) {
  const { setNodeRef } = useDroppable({ id: `pane ${id}`, data: { kind: "pane", id } satisfies Target });
  return <div className="pane-drop-area" ref={setNodeRef} />;
}
