// What a pane says about its program.
import { History, Play, RotateCw } from "lucide-react";
import { useEffect, useState } from "react";
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Agent, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { settingsAt } from "../../state/machines";
import { usePage } from "../../state/store";
import { Banner, Button, formatMoment, sentence, stateOf, toast, toastError, useNow } from "../kit";

/** Whether its program could not start for that reason. */
export function folderIsGone({ status, problem }: Terminal): boolean {
  return status !== "running" && !!problem?.endsWith("the folder does not exist.");
}

function ending(terminal: Terminal): string {
  const { status, exit_code, problem } = terminal;
  if (status === "stopped" && folderIsGone(terminal)) return "Not started, as its folder was gone.";
  if (status === "stopped" && problem?.startsWith("Not started")) return problem;
  const how =
    status === "stopped"
      ? "Stopped with Berth or the machine."
      : exit_code
        ? `Exited with code ${exit_code}.`
        : "The program has exited.";
  return problem ? `${how} ${sentence(problem)}` : how;
}

export function StatusBar({ terminal }: { terminal: Terminal }) {
  const [declined, setDeclined] = useState(false);
  const { status, shell, problem, resumable } = terminal;
  const cutOff = stateOf(terminal) === "interrupted";
  const resume = resumable && (
    <>
      {cutOff && (
        <Button
          variant="primary"
          icon={Play}
          title="Resumes it, and tells it to continue"
          onClick={() => runCommand("agent.continue", terminal)}
        >
          Continue
        </Button>
      )}
      <Button
        variant={cutOff ? "plain" : "primary"}
        icon={History}
        onClick={() => runCommand("agent.resume", terminal)}
      >
        Resume
      </Button>
    </>
  );
  if (status === "running") {
    if (!resume || declined) return null;
    const actions = (
      <>
        {resume}
        <Button onClick={() => setDeclined(true)}>Not now</Button>
      </>
    );
    const text = cutOff
      ? `${resumable} was interrupted at its work.`
      : `This terminal had a conversation with ${resumable}.`;
    return <Banner actions={actions}>{text}</Banner>;
  }
  // A stopped shell restarts as soon as it shows, and a bar would only flash and resize it.
  if (status === "stopped" && shell && !problem) return null;

  // The menu still restarts it, for whoever makes the folder again.
  const actions = (
    <>
      {resume}
      {!folderIsGone(terminal) && (
        <Button icon={RotateCw} onClick={() => runCommand("terminal.restart", terminal)}>
          Restart
        </Button>
      )}
      <Button onClick={() => runCommand("tab.close", terminal)}>Close</Button>
    </>
  );
  return (
    <Banner tone={problem || terminal.exit_code ? "warning" : "info"} actions={actions}>
      {ending(terminal)}
    </Banner>
  );
}

/** Says until when an agent is at its usage limit, and what happens then. */
export function LimitBar({ id, until }: { id: string; until: string }) {
  const continues = usePage((state) => settingsAt(state, id)?.limits.continue);
  const over = useNow(10_000) > Date.parse(until);
  if (over) return null;
  const turnOn = () =>
    void host.callOn(machineOf(id), "settings.set", { values: { "limits.continue": true } }).catch(toastError);
  return (
    <Banner actions={!continues && <Button onClick={turnOn}>Always continue after a limit</Button>}>
      At its usage limit until {formatMoment(until)}.{continues && " Berth continues it then."}
    </Banner>
  );
}

/** Asks before Berth puts files of its own in an agent's folder. */
export function SetupBar({ machine, agent: name }: { machine: string; agent: string }) {
  const [agent, setAgent] = useState<Agent>();
  useEffect(() => {
    host
      .callOn(machine, "agent.list", {})
      .then((agents) => setAgent(agents.find((known) => known.name === name)), toastError);
  }, [machine, name]);
  if (agent?.setup !== "unasked") return null;

  const answer = async (install: boolean) => {
    setAgent(await host.callOn(machine, "agent.setup", { agent: name, install }));
    if (install) toast(`${agent.title} is set up from its next start.`);
  };
  const actions = (
    <>
      <Button variant="primary" onClick={() => void answer(true).catch(toastError)}>
        Set up
      </Button>
      <Button onClick={() => void answer(false).catch(toastError)}>No thanks</Button>
    </>
  );
  return (
    <Banner actions={actions}>
      To know when {agent.title} needs you, Berth would add <code>{agent.files.join(", ")}</code>.
    </Banner>
  );
}
