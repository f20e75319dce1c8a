import { Plus, Server, X } from "lucide-react";
import { host } from "../../api/link";
import { machineOf, onMachine } from "../../api/machines";
import { openURL } from "../../api/system";
import type { Machine } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { openShell } from "../../commands/tabs";
import { listing, selectTerminal } from "../../state/focus";
import { awayOf } from "../../state/standing";
import { listTerminals, usePage, useTopic } from "../../state/store";
import { Button, confirm, counted, EmptyState, IconButton, Panel, sentence, toastError, useNow } from "../kit";
import { connect } from "./login";
import { needsPerson } from "./words";

const click = (work: () => Promise<unknown>) => () => void work().catch(toastError);

export function Machines() {
  const machines = useTopic("machines") ?? [];
  const add = <IconButton icon={Plus} label="Add a machine" onClick={() => runCommand("machine.add")} />;
  return (
    <Panel title="Machines" actions={add}>
      {machines.map((machine) => (
        <Card key={machine.name} machine={machine} />
      ))}
      {machines.length === 0 && (
        <EmptyState icon={Server} title="No other machines">
          Add one that you reach with ssh, and its terminals stand beside these.
        </EmptyState>
      )}
    </Panel>
  );
}

async function remove(name: string): Promise<void> {
  const description = "Its tabs leave this window. Its programs go on, and come back if you add it again.";
  if (await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true })) {
    await host.call("machine.remove", { name });
  }
}

async function editSettings(name: string): Promise<void> {
  const { terminal } = await host.callOn(name, "settings.edit", {});
  if (terminal) await listing(terminal).then(() => selectTerminal(terminal));
}

function Card({ machine }: { machine: Machine }) {
  const { name, args, version, problem, warning, agents, forwards, retry_at } = machine;
  const away = awayOf(machine);
  const count = usePage((state) => listTerminals(state).filter(({ id }) => machineOf(id) === name).length);
  const seconds = Math.ceil((Date.parse(retry_at ?? "") - useNow(retry_at ? 1000 : null)) / 1000);
  return (
    <section className="machine" aria-label={name}>
      <div className="machine-head">
        <bdi className="strong truncate">{name}</bdi>
        <span className={`machine-status machine-${away ?? "connected"}`}>{away ?? "connected"}</span>
      </div>
      <p className="muted truncate" title={`ssh ${args.join(" ")}`}>
        {[counted(count, "terminal"), version && `Berth ${version}`, `ssh ${args.join(" ")}`]
          .filter(Boolean)
          .join(" · ")}
      </p>
      {problem && <p className="machine-problem">{sentence(problem)}</p>}
      {seconds > 0 && <p className="muted">Next try in {seconds} s.</p>}
      {warning && <p className="machine-problem">{warning}</p>}
      {forwards.map(({ port, address }) => (
        <p key={port} className="machine-forward">
          <span>
            Port {port} is at{" "}
            <button type="button" className="link" onClick={click(() => openURL(`http://${address}/`))}>
              {address}
            </button>
          </span>
          <IconButton
            icon={X}
            label={`Stop forwarding port ${port}`}
            onClick={click(() => host.call("machine.unforward", { name, port }))}
          />
        </p>
      ))}
      <label className="machine-agents">
        <input
          type="checkbox"
          checked={agents}
          onChange={click(() => host.call("machine.allow", { name, agents: !agents }))}
        />
        Agents here may work there
      </label>
      <div className="machine-actions">
        {!away && <Button onClick={click(() => openShell([onMachine(name, "~")]))}>New terminal</Button>}
        {!away && (
          <Button variant="ghost" onClick={click(() => editSettings(name))}>
            Edit its settings
          </Button>
        )}
        {away && machine.status !== "connected" && (
          <Button variant={needsPerson(machine) ? "primary" : "plain"} onClick={click(() => connect(name))}>
            {needsPerson(machine) ? "Log in" : "Try now"}
          </Button>
        )}
        <Button variant="ghost" onClick={click(() => remove(name))}>
          Remove…
        </Button>
      </div>
    </section>
  );
}
