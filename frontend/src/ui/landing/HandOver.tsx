import { Sparkles } from "lucide-react";
import { useState } from "react";
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { below } from "../../state/paths";
import { usePage, useTopic } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { agentIn } from "../../state/worktrees";
import { Button, toast, toastError } from "../kit";

interface Taker {
  title: string;
  /** Resolves with the terminal that has the prompt. */
  take: (prompt: string) => Promise<string>;
}

async function enqueue({ id, queued, limited_until }: Terminal, text: string): Promise<string> {
  const { paused } = await host.call("queue.add", { terminal: id, text });
  // A turn that ended badly pauses the queue. Prompts that were waiting in it already stay the person's to release.
  if (paused && !queued && !limited_until) await host.call("queue.continue", { terminal: id });
  return id;
}

/** Who would mend a worktree: its agent, one that can be resumed there, or else a new one. Null if there is none. */
function useTaker(root: string): Taker | null | undefined {
  const own = usePage((state) => agentIn(state, root));
  const runs = own?.status === "running" && own.agent !== "";
  const absent = !runs && !own?.resumable;
  const history = useAnswer("history.list", absent ? {} : null, useTopic("history"), machineOf(root));
  const agents = useAnswer("agent.list", absent ? {} : null, undefined, machineOf(root));
  if (own && runs) return { title: `Hand to ${own.profile || own.agent}`, take: (prompt) => enqueue(own, prompt) };
  if (own?.resumable) {
    return {
      title: `Resume ${own.resumable} and hand over`,
      take: async (prompt) => enqueue(await host.call("agent.resume", { terminal: own.id }), prompt),
    };
  }
  if (!agents.data || !(history.data || history.error)) return undefined;

  const closed = history.data?.find(({ agent, cwd }) => agent && below(root, cwd) !== undefined);
  if (closed?.resumable) {
    return {
      title: `Resume ${closed.profile || closed.agent} and hand over`,
      take: async (prompt) => enqueue(await host.call("history.reopen", { terminal: closed.id }), prompt),
    };
  }
  const last = own ?? closed;
  const installed = agents.data.filter(({ path }) => path !== "");
  const agent = installed.find(({ name }) => name === (last?.profile || last?.agent)) ?? installed[0];
  if (!agent) return null;
  return {
    title: `Start ${agent.title} on it`,
    take: async (prompt) => (await host.call("terminal.new", { cwd: root, agent: agent.name, prompt })).id,
  };
}

interface HandOverProps {
  root: string;
  prompt: string;
  /** Called before the agent's terminal is shown. */
  onLeave?: () => void;
}

/** One click that asks a worktree's agent to mend something. */
export function HandOver({ root, prompt, onLeave }: HandOverProps) {
  const taker = useTaker(root);
  const agent = usePage((state) => agentIn(state, root));
  const [last, setLast] = useState<{ prompt: string; after?: string | null }>();
  // An agent that has had its turn, and left the same trouble, can be asked again.
  const hasTried = agent?.turn_ended_at !== last?.after && !agent?.queued && agent?.state !== "working";
  const handed = last?.prompt === prompt && !hasTried;
  if (!taker) return null;
  const hand = async () => {
    if (handed) return;
    setLast({ prompt, after: agent?.turn_ended_at });
    try {
      const id = await taker.take(prompt);
      if (usePage.getState().terminals.get(id)?.state === "working") toast("The agent gets it when it is free.");
      onLeave?.();
      selectTerminal(id);
    } catch (error) {
      setLast(undefined);
      toastError(error);
    }
  };
  return (
    <Button
      variant="primary"
      icon={Sparkles}
      aria-disabled={handed}
      title={prompt.slice(0, 600)}
      onClick={() => void hand()}
    >
      {handed ? "Handed over" : taker.title}
    </Button>
  );
}
