import { useDraggable, useDroppable } from "@dnd-kit/core";
import { ChevronDown, ChevronRight, Hand, Pin, Plus } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { machineOf } from "../../api/machines";
import { openShell } from "../../commands/tabs";
import { setCollapsed } from "../../layout/edit";
import { cluster, inOrder, inStacks, ranked, type Group } from "../../layout/groups";
import { firstTerminal } from "../../layout/layout";
import { arrange } from "../../state/arrange";
import { listedIn } from "../../state/listed";
import { projectLabel } from "../../state/paths";
import { usePage, type PageState } from "../../state/store";
import { IconButton, stateOf, toastError } from "../kit";
import { PullRequestLink } from "../landing/marks";
import { MachineMark } from "../machines/MachineMark";
import { RunCommands } from "../projects/RunCommands";
import { Boundary } from "../shell/Boundary";
import { useDropSide, type Dragged, type Target } from "../shell/Dragging";
import { AttemptsHeading, TabStack } from "./TabStack";

/** One project's tabs, or the pinned ones. `matches` is what the filter lets through. */
export function TabGroup({ group, matches }: { group: Group; matches: string[] | null }) {
  const { project, collapsed, stacks } = group;
  const droppable = `project ${project}`;
  const data: Target = { kind: "project", id: project ?? "" };
  const { setNodeRef } = useDroppable({ id: droppable, data, disabled: project === null });
  const dropSide = useDropSide(droppable);
  const listed = (state: PageState) =>
    matches ? inOrder([group]).filter((id) => id === state.renaming || matches.includes(id)) : listedIn(group, state);
  const shown = new Set(usePage(useShallow(listed)));
  if (matches && shown.size === 0) return null;
  const ordered = ranked(stacks, matches ?? [], (stack) => inStacks([stack]));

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
      {project && !collapsed && !matches && (
        <div className="group-checkout">
          <Boundary>
            <PullRequestLink root={project} tabIndex={-1} />
            <RunCommands root={project} tabIndex={-1} />
          </Boundary>
        </div>
      )}
      <ul>
        {cluster(ordered, ({ attempts }) => (matches || collapsed ? "" : attempts)).map((together) => {
          const rows = together.map((stack) => (
            <TabStack key={firstTerminal(stack.tabs[0]!.root)} stack={stack} shown={shown} matches={matches} />
          ));
          const { attempts } = together[0]!;
          if (!attempts || matches || collapsed) return rows[0];
          return (
            <li key={`attempts ${attempts}`} className="attempts-tabs">
              <AttemptsHeading attempts={attempts} />
              <ul>{rows}</ul>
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
        <MachineMark name={machineOf(project)} />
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
