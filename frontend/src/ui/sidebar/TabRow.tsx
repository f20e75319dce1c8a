import { useDraggable, useDroppable } from "@dnd-kit/core";
import { X } from "lucide-react";
import { memo, useEffect, useMemo, useRef, type KeyboardEvent, type ReactNode } from "react";
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { foldWorktree } from "../../commands/tabs";
import { inOrder } from "../../layout/groups";
import { focusTerminal, selectTerminal } from "../../state/focus";
import { nameOf, topicOf, type Named } from "../../state/names";
import { below } from "../../state/paths";
import { lastWords, sinceOf } from "../../state/standing";
import { usePage, useTerminal } from "../../state/store";
import { features } from "../features";
import { Clipped, formatSpan, hasAge, IconButton, StateIcon, stateInFull, stateOf, toastError, useNow } from "../kit";
import { MachineMark } from "../machines/MachineMark";
import { Boundary } from "../shell/Boundary";
import { useDropSide, type Dragged } from "../shell/Dragging";
import { Branch } from "./Branch";
import { TabCard, useCarded } from "./TabCard";
import { WorktreeLine } from "./WorktreeLine";

interface TabRowProps {
  id: string;
  /** The root of its tab's worktree, or "". */
  worktree: string;
  /** It stands under the row that speaks for its worktree. */
  inner?: boolean;
  /** For that row: the ids in the worktree's other tabs. They are one string, which compares equal while they stay. */
  others?: string;
  folded?: boolean;
}

/** One terminal in the sidebar. A tab with splits has one for each. */
export const TabRow = memo(function TabRow({ id, worktree, inner, others, folded = false }: TabRowProps) {
  const terminal = useTerminal(id);
  const selected = usePage((state) => state.selected === id);
  const renaming = usePage((state) => state.renaming === id);
  const carded = useCarded(id);
  const name = terminal ? nameOf(terminal) : "";
  const data: Dragged = { kind: "tab", id, label: name };
  const drag = useDraggable({ id: `tab ${id}`, data });
  const dragging = drag.active !== null;
  const dropSide = useDropSide(`tab ${id}`);
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => void (selected && row.current?.scrollIntoView({ block: "nearest" })), [selected]);
  if (!terminal) return null;

  const said = lastWords(terminal);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "F2") runCommand("tab.rename", terminal);
    if (key === "Delete") runCommand("tab.close", terminal);
    if (others && (key === "ArrowLeft" || key === "ArrowRight")) foldWorktree(worktree, key === "ArrowLeft");
  };
  return (
    <div className="row" ref={row} data-tab={id} data-selected={selected} data-drop={dropSide}>
      <button
        type="button"
        className="row-button"
        ref={drag.setNodeRef}
        {...drag.listeners}
        data-stop
        tabIndex={selected ? 0 : -1}
        aria-current={selected}
        onClick={() => selectTerminal(id)}
        onDoubleClick={() => runCommand("tab.rename", terminal)}
        onAuxClick={(event) => event.button === 1 && runCommand("tab.close", terminal)}
        onKeyDown={onKeyDown}
      >
        <StateIcon state={stateOf(terminal)} />
        <span className="row-line">
          <Clipped className="row-name" text={name} />
          {terminal.name && <Stranger id={id} />}
          {!takesTurns(terminal) && <Status terminal={terminal} />}
        </span>
        <Detail terminal={terminal}>{!inner && <Branch terminal={terminal} worktree={worktree} />}</Detail>
        {said && <bdi className="row-message truncate">{said}</bdi>}
      </button>
      {others !== undefined && (
        <WorktreeLine
          root={worktree}
          others={others ? others.split(" ") : []}
          folded={folded}
          tabIndex={selected ? 0 : -1}
        />
      )}
      {carded && <TabCard terminal={terminal} />}
      {dragging && <DropArea {...data} />}
      {renaming && <Rename terminal={terminal} />}
      <IconButton
        className="row-close"
        icon={X}
        label={`Close ${name}`}
        tabIndex={-1}
        onClick={() => runCommand("tab.close", terminal)}
      />
    </div>
  );
});

/** Names the machine where the heading does not: among the pinned tabs, or in a split that mixes machines. */
function Stranger({ id }: { id: string }) {
  const machine = machineOf(id);
  const groups = usePage((state) => (machine ? state.groups : undefined));
  const astray = useMemo(
    () => groups?.some((group) => machineOf(group.project) !== machine && inOrder([group]).includes(id)),
    [groups, id, machine],
  );
  return astray && <MachineMark name={machine} />;
}

/** It is there only during a drag, as each new target makes every tab render again. */
function DropArea(data: Dragged) {
  const { setNodeRef } = useDroppable({ id: `tab ${data.id}`, data });
  return <span className="row-area" ref={setNodeRef} />;
}

const takesTurns = ({ agent, of_command }: Terminal) => !!agent || !of_command;

function Status({ terminal }: { terminal: Terminal }) {
  const state = stateOf(terminal);
  // An idle shell is the unremarkable case, and says nothing.
  const quiet = state === "idle" && !takesTurns(terminal);
  const timed = !quiet && terminal.status === "running" && hasAge(state);
  const since = sinceOf(terminal);
  const everyMs = Date.now() - since < 60_000 ? 1000 : 15_000;
  // A limit has no age, but its words change when it ends.
  const span = useNow(timed || state === "limited" ? everyMs : null) - since;
  return (
    <span className={quiet ? "sr-only" : `row-state state-${state}`}>
      {stateInFull(terminal)}
      {timed && <span className="row-span"> {formatSpan(span)}</span>}
    </span>
  );
}

/** An agent's state stands here, which leaves the first line to its name. */
function Detail({ terminal, children }: { terminal: Named; children: ReactNode }) {
  const { agent, profile, name, apart, project, cwd, unwired } = terminal;
  // What the name does not say: the agent, else what an agent calls its work, else where a shell has gone.
  const ofAgent = name ? apart !== agent && (profile || agent) : topicOf(terminal);
  const about = agent ? ofAgent : below(project, cwd)?.slice(1);
  const crowded = terminal.limited_until || terminal.queued;
  return (
    <span className="row-line row-detail">
      {takesTurns(terminal) && <Status terminal={terminal} />}
      {unwired && <span className="row-state">unwired</span>}
      {about && !crowded && <bdi className="row-about truncate">{about}</bdi>}
      {children}
      {features
        .flatMap(({ tabDetail }) => tabDetail ?? [])
        .map((TabDetail, i) => (
          <Boundary key={i}>
            <TabDetail terminal={terminal} />
          </Boundary>
        ))}
    </span>
  );
}

/** An empty name gives the terminal back the name of what it runs. */
function Rename({ terminal }: { terminal: Terminal }) {
  const { id, name } = terminal;
  const ended = useRef(false);
  const end = (typed: string) => {
    if (ended.current) return;
    ended.current = true;
    usePage.setState({ renaming: null });
    if (typed !== name) host.call("terminal.rename", { terminal: id, name: typed }).catch(toastError);
  };
  return (
    <input
      className="input row-rename"
      aria-label="Name"
      defaultValue={name}
      spellCheck={false}
      placeholder={nameOf({ ...terminal, name: "" })}
      onBlur={(event) => end(event.target.value.trim())}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
        // The terminal takes the keys at once, and must not get this one.
        event.preventDefault();
        event.stopPropagation();
        end(event.key === "Enter" ? event.currentTarget.value.trim() : name);
        focusTerminal();
      }}
    />
  );
}
