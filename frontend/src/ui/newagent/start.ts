// The dialog's state lives here, so that closing it loses neither a prompt nor work in progress.
import { create } from "zustand";
import { host, messageOf } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Agent } from "../../api/wire";
import { listing, selectTerminal } from "../../state/focus";
import { uniqueKey } from "../kit";
import { requestsOf, usesWorktree, type Draft } from "./plan";

interface Form extends Draft {
  /** The agents whose set-up the person has unticked. */
  declined: string[];
  /** Whether the person has touched the list of agents. */
  chosen: boolean;
  /** The setup command that the person has seen and ticked. */
  trust?: { folder: string; text: string };
  /** Attempts of which only some started. Trying again with their prompt adds to them. */
  begun?: { prompt: string; attempts: string };
  busy: boolean;
  error: string;
}

export const useForm = create<Form>(() => ({
  folder: "",
  agents: [],
  count: 1,
  prompt: "",
  worktree: false,
  branch: "",
  base: "",
  declined: [],
  chosen: false,
  busy: false,
  error: "",
}));

/** Starts what the draft asks for, and reports whether all of it started. */
export async function start(draft: Draft, known: Agent[]): Promise<boolean> {
  useForm.setState({ busy: true, error: "" });
  const left: string[] = [];
  const failures: string[] = [];
  let first: string | undefined;
  const { trust, begun } = useForm.getState();
  let attempts = begun?.prompt === draft.prompt ? begun.attempts : undefined;
  try {
    // Asked afresh: what the dialog shows may be for the folder of a keystroke ago.
    const project = await host.call("project.show", { folder: draft.folder });
    const requests = requestsOf(draft, project);
    if (requests.length > 1) attempts ??= uniqueKey();
    if (trust?.folder === project.folder && usesWorktree(draft, project)) {
      await host.call("project.trust", { folder: trust.folder, texts: [trust.text] });
    }
    for (const request of requests) {
      const agent = known.find(({ name }) => name === request.agent);
      try {
        if (agent?.setup === "unasked") {
          await host.callOn(machineOf(project.folder), "agent.setup", {
            agent: agent.name,
            install: !useForm.getState().declined.includes(agent.name),
          });
        }
        const { id } = await host.call("terminal.new", request.worktree ? { ...request, attempts } : request);
        first ??= id;
      } catch (error) {
        if (request.agent) left.push(request.agent);
        failures.push(agent ? `${agent.title}: ${messageOf(error)}` : messageOf(error));
      }
    }
  } catch (error) {
    failures.push(messageOf(error));
  }
  if (first) await listing(first).then(() => selectTerminal(first));
  // A shell takes no prompt, so one that was written stays for the next time.
  if (failures.length === 0) {
    const prompt = draft.agents.length > 0 ? "" : draft.prompt;
    useForm.setState({ prompt, branch: "", base: "", count: 1, trust: undefined, begun: undefined });
  } else if (first) {
    if (attempts) useForm.setState({ begun: { prompt: draft.prompt, attempts } });
    // Trying again must not start a second copy of those that did start.
    const agents = [...new Set(left)];
    const count = Math.max(1, Math.floor(left.length / Math.max(1, agents.length)));
    useForm.setState({ agents, count, chosen: true, worktree: true, branch: draft.count > 1 ? "" : draft.branch });
  }
  useForm.setState({ busy: false, error: [...new Set(failures)].join("\n") });
  return failures.length === 0;
}
