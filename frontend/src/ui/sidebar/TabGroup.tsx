import { useDraggable, useDroppable } from "@dnd-kit/core";
import { ChevronDown, ChevronRight, Hand, Pin, Plus } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { openShell } from "../../commands/tabs";
import { setCollapsed } from "../../layout/edit";
import { inOrder, ranked, type Group } from "../../layout/groups";
import { firstTerminal, terminalsOf } from "../../layout/layout";
import { arrange } from "../../state/arrange";
import { projectLabel } from "../../state/names";
import { usePage } from "../../state/store";
import { IconButton, stateOf, toastError } from "../kit";
import { useDropSide, type Dragged, type Target } from "../shell/Dragging";
import { TabRow } from "./TabRow";

/** One project's tabs, or the pinned ones. `matches` is what the filter lets through. */
export function TabGroup({ group, matches }: { group: Group; matches: string[] | null }) {
  const { project, collapsed, tabs } = group;
  const droppable = `project ${project}`;
  const data: Target = { kind: "project", id: project ?? "" };
  const { setNodeRef } = useDroppable({ id: droppable, data, disabled: project === null });
  const dropSide = useDropSide(droppable);
  // A folded project still shows the terminal that is in use.
  const own = inOrder([group]);
  const shown = new Set(
    usePage(
      useShallow(({ selected, renaming }) =>
        own.filter((id) => id === renaming || (matches?.includes(id) ?? (!collapsed || id === selected))),
      ),
    ),
  );
  if (matches && shown.size === 0) return null;

  return (
    <div className="group" ref={setNodeRef} data-drop={dropSide}>
      {project === null ? (
        <div className="group-heading">
          <span className="group-name">
            <Pin size={13} aria-hidden /> Pinned
          </span>
        </div>
      ) : (
        <Heading group={group} project={project} />
      )}
      <ul>
        {ranked(tabs, matches ?? [], ({ root }) => terminalsOf(root)).map(({ root, color }) => {
          const ids = ranked(terminalsOf(root), matches ?? [], (id) => [id]).filter((id) => shown.has(id));
          if (ids.length === 0) return null;
          return (
            <li key={firstTerminal(root)} className={"terminal" in root ? "tab" : "tab tab-split"} data-color={color}>
              {ids.map((id) => (
                <TabRow key={id} id={id} />
              ))}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function Heading({ group, project }: { group: Group; project: string }) {
  const { collapsed } = group;
  const ids = inOrder([group]);
  const label = usePage(({ groups }) =>
    projectLabel(
      project,
      groups.map((other) => other.project ?? ""),
    ),
  );
  const waiting = usePage(
    ({ terminals }) => ids.flatMap((id) => terminals.get(id) ?? []).filter((row) => stateOf(row) === "waiting").length,
  );
  const data: Dragged = { kind: "project", id: project, label };
  const { setNodeRef, listeners } = useDraggable({ id: `heading ${project}`, data });
  const fold = (folded: boolean) => arrange((layout) => setCollapsed(layout, project, folded));
  const Chevron = collapsed ? ChevronRight : ChevronDown;
  return (
    <div className="group-heading">
      <button
        type="button"
        className="group-name"
        ref={setNodeRef}
        {...listeners}
        data-stop
        tabIndex={-1}
        title={project}
        aria-expanded={!collapsed}
        onClick={() => fold(!collapsed)}
        onKeyDown={({ key }) => (key === "ArrowLeft" || key === "ArrowRight") && fold(key === "ArrowLeft")}
      >
        <Chevron size={14} aria-hidden />
        <bdi className="truncate">{label}</bdi>
        {collapsed && <span className="group-count">{ids.length}</span>}
        {collapsed && waiting > 0 && (
          <span className="group-count state-waiting">
            <Hand size={12} aria-hidden /> {waiting} waiting
          </span>
        )}
      </button>
      <IconButton
        icon={Plus}
        label={`New terminal in ${label}`}
        tabIndex={-1}
        onClick={() => void openShell([project]).catch(toastError)}
      />
    </div>
  );
}
