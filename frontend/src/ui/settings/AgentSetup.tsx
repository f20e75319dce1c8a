import { useState } from "react";
import { host } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import { toastError } from "../kit";
import { Row } from "./fields";

/** The agents that need a file of Berth's in their own folder, and whether they have it. */
export function AgentSetup() {
  const [changes, setChanges] = useState(0);
  const agents = useAnswer("agent.list", {}, changes).data ?? [];
  const set = (agent: string, install: boolean) =>
    host.call("agent.setup", { agent, install }).then(() => setChanges((n) => n + 1), toastError);
  return agents
    .filter(({ setup, path }) => setup === "installed" || (setup !== "unneeded" && path !== ""))
    .map(({ name, title, setup, files }) => (
      <Row key={name} id={`setup-${name}`} label={`Let ${title} report its state`} hint={`Adds ${files.join(", ")}`}>
        <input
          id={`setup-${name}`}
          type="checkbox"
          role="switch"
          checked={setup === "installed"}
          onChange={(event) => void set(name, event.target.checked)}
        />
      </Row>
    ));
}
