import { Bot, CircleCheck, CircleDashed, Copy, SquareTerminal } from "lucide-react";
import { useEffect, useState } from "react";
import { copyText } from "../../api/system";
import { useAnswer } from "../../state/useAnswer";
import type { Agent } from "../../api/wire";
import { bindings, displayKey, workingKeys } from "../../commands/keys";
import { allCommands, findCommand, runCommand } from "../../commands/table";
import { useTopic } from "../../state/store";
import { Button, IconButton, Spinner, toast, toastError } from "../kit";

const packages: Record<string, string> = {
  claude: "@anthropic-ai/claude-code",
  codex: "@openai/codex",
  copilot: "@github/copilot",
  gemini: "@google/gemini-cli",
  opencode: "opencode-ai",
  pi: "@mariozechner/pi-coding-agent",
  qwen: "@qwen-code/qwen-code",
};

const ways = [
  { title: "Start an agent", icon: Bot, command: "agent.new" },
  { title: "Open a shell", icon: SquareTerminal, command: "tab.new" },
];

const worthKnowing = ["agent.new", "tab.new", "agent.next_waiting", "changes.toggle", "palette.open"];

export function Welcome() {
  // Whoever leaves to install an agent finds it listed on coming back.
  const [visits, setVisits] = useState(0);
  useEffect(() => {
    const count = () => setVisits((n) => n + 1);
    window.addEventListener("focus", count);
    return () => window.removeEventListener("focus", count);
  }, []);
  const { data: agents, error } = useAnswer("agent.list", {}, visits);
  const none = agents?.every(({ path }) => path === "");
  const bound = bindings(allCommands(), workingKeys(useTopic("settings")));

  return (
    <div className="welcome">
      <div className="welcome-column">
        <div>
          <h1>Welcome to Berth</h1>
          <p className="muted">
            Give an agent a folder and a task. It keeps working when you close this window, and its tab tells you when
            it needs you.
          </p>
        </div>
        <div className="welcome-actions">
          {/* They wait for the answer that orders them, or they would change places under the pointer. */}
          {(agents || error) &&
            (none ? ways.toReversed() : ways).map(({ title, icon, command }, i) => (
              <Button
                key={i}
                variant={i === 0 ? "primary" : "plain"}
                icon={icon}
                autoFocus={i === 0}
                onClick={() => runCommand(command)}
              >
                {title}
              </Button>
            ))}
        </div>
        <section>
          <h2>{none ? "No agent is installed yet: run one of these in a shell" : "Agents on this machine"}</h2>
          {!agents && (error ? <p role="alert">{error}</p> : <Spinner label="Looking…" />)}
          {agents && (
            <ul className="welcome-agents">
              {agents
                .filter(({ name, path }) => path !== "" || name in packages)
                .map((agent) => (
                  <AgentRow key={agent.name} agent={agent} />
                ))}
            </ul>
          )}
        </section>
        <section>
          <h2>Keys worth knowing</h2>
          <dl className="welcome-keys">
            {worthKnowing.map((id) => {
              const shortcut = bound.get(id);
              return (
                shortcut && (
                  <div key={id}>
                    <dt>{findCommand(id)?.title.replace("…", "")}</dt>
                    <dd>
                      <kbd>{displayKey(shortcut)}</kbd>
                    </dd>
                  </div>
                )
              );
            })}
          </dl>
        </section>
      </div>
    </div>
  );
}

function AgentRow({ agent: { name, title, path } }: { agent: Agent }) {
  const install = !path && packages[name] && `npm install -g ${packages[name]}`;
  const Icon = path ? CircleCheck : CircleDashed;
  return (
    <li>
      <Icon size={15} className={path ? "state-done" : "muted"} role="img" aria-label={path ? "found" : "not found"} />
      <span>{title}</span>
      <code className="truncate muted" title={path}>
        {path || install || "not installed"}
      </code>
      {install && (
        <IconButton
          icon={Copy}
          label={`Copy the command that installs ${title}`}
          onClick={() => void copyText(install).then(() => toast("Copied."), toastError)}
        />
      )}
    </li>
  );
}
