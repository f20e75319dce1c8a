// What a pane says about the commands of berth.toml.
import { Play, RotateCw, Square } from "lucide-react";
import { host } from "../../api/link";
import type { Duty, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { nameOf } from "../../state/names";
import { usePage } from "../../state/store";
import { Banner, Button, Exact, toastError } from "../kit";
import { folderIsGone } from "../stage/bars";
import { checkAndTell, retrySetup, runSetup, startRun, stopRun } from "./actions";
import { dutiesAt } from "./duties";
import { Ports } from "./Ports";
import { useProjectFile } from "./useProjectFile";

interface DutyProps {
  terminal: Terminal;
  duty: Duty;
}

const click = (work: () => Promise<unknown>) => () => void work().catch(toastError);

function CloseButton({ terminal }: { terminal: Terminal }) {
  return <Button onClick={() => runCommand("tab.close", terminal)}>Close</Button>;
}

function ending(what: string, { status, exit_code }: Terminal): string {
  if (status === "stopped") return `${what} was stopped.`;
  return exit_code ? `${what} failed with code ${exit_code}.` : `${what} has finished.`;
}

/** Stands over a setup that the terminal's own program is to follow. */
function FirstBar({ terminal, duty }: DutyProps) {
  const { id, status, exit_code, problem } = terminal;
  const skip = click(() => host.call("project.skip-setup", { terminal: id }));
  // Between a setup that has passed and its program there is nothing new to say.
  if (status === "running" || (exit_code === 0 && !problem && terminal.state === "working")) {
    return (
      <Banner actions={<Button onClick={skip}>Skip setup</Button>}>
        {duty.waits ? "Waiting for this worktree’s setup." : "Setting up this worktree."} “{nameOf(terminal)}” starts
        next.
      </Banner>
    );
  }
  const actions = (
    <>
      <Button variant="primary" icon={RotateCw} onClick={click(() => retrySetup(terminal, duty))}>
        Retry
      </Button>
      {exit_code !== 0 && <Button onClick={skip}>Start anyway</Button>}
      <CloseButton terminal={terminal} />
    </>
  );
  return (
    <Banner tone={status === "stopped" ? "info" : "warning"} actions={actions}>
      {ending("Setup", terminal)} {problem ?? "Nothing else has started."}
    </Banner>
  );
}

function RunBar({ terminal, duty: { root, name = "" } }: DutyProps) {
  if (terminal.status === "running") {
    const stop = (
      <Button icon={Square} onClick={click(() => stopRun(root, name))}>
        Stop
      </Button>
    );
    return (
      <Banner actions={stop}>
        {name} is running. <Ports terminal={terminal} />
      </Banner>
    );
  }
  const actions = (
    <>
      <Button variant="primary" icon={Play} onClick={click(() => startRun(root, name))}>
        Run again
      </Button>
      <CloseButton terminal={terminal} />
    </>
  );
  return (
    <Banner tone={terminal.exit_code ? "warning" : "info"} actions={actions}>
      {ending(name, terminal)}
    </Banner>
  );
}

function ChoreBar({ terminal, duty: { role, root } }: DutyProps) {
  if (terminal.status === "running") return null;
  const again = role === "setup" ? runSetup : role === "check" ? checkAndTell : undefined;
  const actions = (
    <>
      {again && terminal.exit_code !== 0 && (
        <Button variant="primary" icon={RotateCw} onClick={click(() => again(root))}>
          Retry
        </Button>
      )}
      <CloseButton terminal={terminal} />
    </>
  );
  return (
    <Banner tone={terminal.exit_code ? "warning" : "info"} actions={actions}>
      {ending(role === "setup" ? "Setup" : `The ${role}`, terminal)}
    </Banner>
  );
}

function SetupOffer({ root }: { root: string }) {
  const file = useProjectFile(root);
  const setup = file?.commands.find(({ role }) => role === "setup");
  if (!file || (!setup && !file.problem)) return null;
  const actions = (
    <>
      <Button onClick={click(() => runSetup(root))}>{setup?.trusted ? "Run setup" : "Review…"}</Button>
      <Button variant="ghost" onClick={click(() => host.call("project.skip-setup", { folder: root }))}>
        Skip setup
      </Button>
    </>
  );
  return (
    <Banner actions={actions}>
      {file.problem ? (
        <Exact text={`Setup has not run: ${file.problem}`} />
      ) : setup?.trusted ? (
        "This worktree has not been set up."
      ) : (
        "Setup has not run, because you have not yet trusted its command."
      )}
    </Banner>
  );
}

export function ProjectBar({ terminal }: { terminal: Terminal }) {
  const { duty, worktree } = terminal;
  const unprepared = usePage(
    (state) =>
      !!worktree &&
      !!state.topics.projects?.unprepared.includes(worktree) &&
      !dutiesAt(state, worktree).some((other) => other.duty?.role === "setup"),
  );
  if (folderIsGone(terminal)) return null; // the pane says so
  if (duty?.first) return <FirstBar terminal={terminal} duty={duty} />;
  if (duty?.role === "run") return <RunBar terminal={terminal} duty={duty} />;
  if (duty) return <ChoreBar terminal={terminal} duty={duty} />;
  return unprepared && worktree ? <SetupOffer root={worktree} /> : null;
}
