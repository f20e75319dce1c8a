// Dragging tabs, projects and panes. Each move also has a command, for the keyboard.
import { DndContext, DragOverlay, MouseSensor, pointerWithin, type DragMoveEvent } from "@dnd-kit/core";
import { useState, type ReactNode } from "react";
import { create } from "zustand";
import { placeBeside } from "../../commands/splits";
import { changeTab, detach, reorder, type Side } from "../../layout/edit";
import { inOrder, movingParts } from "../../layout/groups";
import { tabOf } from "../../layout/layout";
import { focusTerminal } from "../../state/focus";
import { arrange } from "../../state/arrange";
import { usePage } from "../../state/store";

/** `id` is a terminal's, or a project's folder. "rest" is the sidebar's empty part. */
export interface Target {
  kind: "tab" | "pane" | "project" | "rest";
  id: string;
}

export interface Dragged extends Target {
  label: string;
}

interface Drop {
  /** The droppable that shows the mark. */
  over: string | number;
  side: Side;
  apply: () => void;
}

const useDrop = create<{ drop?: Drop }>(() => ({}));

/** Where on this droppable the dragged thing would land. */
export function useDropSide(droppable: string): Side | undefined {
  return useDrop(({ drop }) => (drop?.over === droppable ? drop.side : undefined));
}

function plan({ active, over, activatorEvent, delta }: DragMoveEvent): Drop | undefined {
  if (!over || !(activatorEvent instanceof MouseEvent)) return;
  const from = active.data.current as Dragged;
  const to = over.data.current as Target;
  const x = (activatorEvent.clientX + delta.x - over.rect.left) / over.rect.width - 0.5;
  const y = (activatorEvent.clientY + delta.y - over.rect.top) / over.rect.height - 0.5;
  const side = to.kind === "pane" && Math.abs(x) > Math.abs(y) ? (x > 0 ? "right" : "left") : y > 0 ? "bottom" : "top";
  const apply = from.id === to.id && from.kind === to.kind ? undefined : moveOf(from, to, side);
  return apply && { over: over.id, side, apply };
}

function moveOf(from: Target, to: Target, side: Side): (() => void) | undefined {
  const { groups, layout, terminals } = usePage.getState();
  const after = side === "bottom";
  if (from.kind === "project") {
    const of = ({ id }: Target) => inOrder(groups.filter((group) => group.project === id));
    return () => arrange((old) => reorder(old, of(from), of(to), after));
  }
  if (to.kind === "rest") {
    const inSplit = !("terminal" in (tabOf(layout, from.id)?.root ?? {}));
    const all = inOrder(groups.filter((group) => group.project === terminals.get(from.id)?.project));
    const [moved] = from.kind === "tab" && !inSplit ? movingParts(groups, from.id, all.at(-1) ?? "") : [[from.id]];
    return () => arrange((old) => reorder(detach(old, from.id), moved, all, true));
  }
  if (to.kind === "pane") return from.id === to.id ? undefined : () => placeBeside(from.id, to.id, side);

  // A tab stays with its project, unless it is dropped among the pinned ones.
  const pinned = tabOf(layout, to.id)?.pinned === true;
  const group = groups.find((candidate) => inOrder([candidate]).includes(to.id));
  if (from.kind === "tab" && !pinned && terminals.get(from.id)?.project !== group?.project) return;
  const [along, targets] = movingParts(groups, from.id, to.id);
  const moved = from.kind === "tab" && !pinned ? along : [from.id];
  return () =>
    arrange((old) => {
      const loose = from.kind === "pane" ? detach(old, from.id) : old;
      return changeTab(reorder(loose, moved, targets, after), from.id, { pinned });
    });
}

const sensors = [{ sensor: MouseSensor, options: { activationConstraint: { distance: 6 } } }];

// Projects land on projects, and terminals on anything else.
const collide: typeof pointerWithin = (args) => {
  const isProject = (data: unknown) => (data as Target).kind === "project";
  const droppableContainers = args.droppableContainers.filter(
    ({ data }) => isProject(data.current) === isProject(args.active.data.current),
  );
  return pointerWithin({ ...args, droppableContainers });
};

export function Dragging({ children }: { children: ReactNode }) {
  const [label, setLabel] = useState<string | null>(null);
  const aim = (event: DragMoveEvent) => useDrop.setState({ drop: plan(event) });
  const end = () => {
    setLabel(null);
    useDrop.setState({ drop: undefined });
    focusTerminal();
  };
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={collide}
      onDragStart={({ active }) => setLabel((active.data.current as Dragged).label)}
      onDragMove={aim}
      onDragOver={aim}
      onDragEnd={(event) => {
        plan(event)?.apply();
        end();
      }}
      onDragCancel={end}
    >
      {children}
      <DragOverlay dropAnimation={null}>
        {label !== null && <div className="dragged truncate">{label}</div>}
      </DragOverlay>
    </DndContext>
  );
}
