// What a pane says about its program.
import { History, RotateCw } from "lucide-react";
import { useEffect, useState } from "react";
import { host } from "../../api/link";
import type { Agent, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { Banner, Button, toast, toastError } from "../kit";

function ending({ status, exit_code, problem }: Terminal): string {
  const how =
    status === "stopped"
      ? "Stopped with Berth or the machine."
      : exit_code
        ? `Exited with code ${exit_code}.`
        : "The program has exited.";
  return problem ? `${how} ${problem.charAt(0).toUpperCase()}${problem.slice(1)}` : how;
}

export function StatusBar({ terminal }: { terminal: Terminal }) {
  const [declined, setDeclined] = useState(false);
  const { status, shell, problem, resumable } = terminal;
  const resume = resumable && (
    <Button variant="primary" icon={History} onClick={() => runCommand("agent.resume", terminal)}>
      Resume
    </Button>
  );
  if (status === "running") {
    if (!resume || declined) return null;
    const actions = (
      <>
        {resume}
        <Button onClick={() => setDeclined(true)}>Not now</Button>
      </>
    );
    return <Banner actions={actions}>This terminal had a conversation with {resumable}.</Banner>;
  }
  // A stopped shell restarts as soon as it shows, and a bar would only flash and resize it.
  if (status === "stopped" && shell && !problem) return null;

  const actions = (
    <>
      {resume}
      <Button icon={RotateCw} onClick={() => runCommand("terminal.restart", terminal)}>
        Restart
      </Button>
      <Button onClick={() => runCommand("tab.close", terminal)}>Close</Button>
    </>
  );
  return (
    <Banner tone={problem || terminal.exit_code ? "warning" : "info"} actions={actions}>
      {ending(terminal)}
    </Banner>
  );
}

/** Asks before Berth puts files of its own in an agent's folder. */
export function SetupBar({ agent: name }: { agent: string }) {
  const [agent, setAgent] = useState<Agent>();
  useEffect(() => {
    host.call("agent.list", {}).then((agents) => setAgent(agents.find((known) => known.name === name)), toastError);
  }, [name]);
  if (agent?.setup !== "unasked") return null;

  const answer = async (install: boolean) => {
    setAgent(await host.call("agent.setup", { agent: name, install }));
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
