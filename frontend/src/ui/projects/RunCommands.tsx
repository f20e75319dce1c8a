import { Play, Square, TriangleAlert } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { usePage } from "../../state/store";
import { openDialog, toastError } from "../kit";
import { startRun, stopRun } from "./actions";
import { dutiesAt } from "./duties";
import { Ports } from "./Ports";
import "./projects.css";
import { TrustDialog } from "./TrustDialog";
import { useProjectFile } from "./useProjectFile";

interface ChipProps {
  root: string;
  name: string;
  text?: string;
  terminal?: Terminal;
  tabIndex?: number;
}

/** Its first button starts and stops, so that the keyboard's focus stays on it. */
function Chip({ root, name, text, terminal, tabIndex }: ChipProps) {
  const running = terminal?.status === "running";
  const failed = !!terminal?.exit_code;
  const Icon = running ? Square : Play;
  const label = `${running ? "Stop" : "Run"} ${name}`;
  return (
    <span className="run-chip" data-state={running ? "running" : failed ? "failed" : undefined}>
      <button
        type="button"
        tabIndex={tabIndex}
        aria-label={label}
        title={running || !text ? label : `${label}: ${text}`}
        // The second click of a double one would stop what the first has started.
        onClick={({ detail }) => detail < 2 && void (running ? stopRun : startRun)(root, name).catch(toastError)}
      >
        <Icon size={9} fill="currentColor" aria-hidden />
        {!running && !failed && <span className="truncate">{name}</span>}
      </button>
      {terminal && (running || failed) && (
        <button
          type="button"
          tabIndex={tabIndex}
          className="run-name"
          aria-label={`Show ${name}`}
          title={failed ? `${name} exited with code ${terminal.exit_code}` : `Show ${name}`}
          onClick={() => selectTerminal(terminal.id)}
        >
          <span className="truncate">{name}</span>
        </button>
      )}
      {running && <Ports terminal={terminal} tabIndex={tabIndex} />}
    </span>
  );
}

/** The run commands of a checkout, with their ports. It draws nothing if there are none. */
export function RunCommands({ root, tabIndex }: { root: string; tabIndex?: number }) {
  const file = useProjectFile(root);
  const terminals = usePage(useShallow((state) => dutiesAt(state, root).filter(({ duty }) => duty?.role === "run")));
  const running = terminals.filter(({ status }) => status === "running");
  const commands = file?.commands.filter(({ role }) => role === "run") ?? [];
  // One that the file has dropped can still be stopped.
  const names = new Set([...commands.map(({ name }) => name ?? ""), ...running.map(({ duty }) => duty?.name ?? "")]);
  if (names.size === 0 && !file?.problem) return null;
  return (
    <div className="run-commands" role="group" aria-label="Run commands">
      {[...names].map((name) => (
        <Chip
          key={name}
          root={root}
          tabIndex={tabIndex}
          name={name}
          text={commands.find((command) => command.name === name)?.text}
          terminal={[...running, ...terminals].find(({ duty }) => duty?.name === name)}
        />
      ))}
      {file?.problem && (
        <span className="run-chip" data-state="problem">
          <button
            type="button"
            tabIndex={tabIndex}
            title={file.problem}
            onClick={() => openDialog(<TrustDialog folder={root} />)}
          >
            <TriangleAlert size={11} aria-hidden />
            berth.toml
          </button>
        </span>
      )}
    </div>
  );
}
