import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import { copyText } from "../../api/system";
import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { usePage } from "../../state/store";
import { counted, toast, toastError } from "../kit";
import { pickTerminal } from "../palette/Palette";
import { terminalsOfCheckout } from "./checkout";
import { saveEdits } from "./edits";

const sending = new Set<string>();

/** Sends a checkout's new comments as one message: to the selected agent, to its only one, or to the one that is picked. */
export async function sendComments(folder: string): Promise<void> {
  const agents = terminalsOfCheckout(folder).filter(({ agent }) => agent);
  const chosen = agents.length === 1 ? agents[0] : agents.find(({ id }) => id === usePage.getState().selected);
  if (chosen) return sendTo(chosen, folder);
  if (agents.length === 0) throw new Error("No agent runs in this folder. Start one, or copy the comments.");
  pickTerminal("Which agent gets the comments?", agents, (picked) => {
    void sendTo(
      agents.find(({ id }) => id === picked)!,
      folder,
    ).catch(toastError);
  });
}

async function sendTo(agent: Terminal, folder: string): Promise<void> {
  if (sending.has(folder)) return;
  sending.add(folder);
  selectTerminal(agent.id);
  try {
    const { count, queued } = await compose(folder, agent.id);
    const comments = counted(count, "comment");
    toast(queued ? `${comments} will be typed when the agent is free.` : `Sent ${comments} to ${nameOf(agent)}.`);
  } finally {
    sending.delete(folder);
  }
}

export async function copyComments(folder: string): Promise<void> {
  const { count, text } = await compose(folder);
  await copyText(text);
  toast(`Copied ${counted(count, "comment")}.`);
}

async function compose(folder: string, terminal?: string) {
  const machine = machineOf(folder);
  if (!(await saveEdits(machine))) {
    throw new Error(`${machine ? `${machine} is unreachable` : "The host is not answering"}. Your comments are kept.`);
  }
  const message = await host.call("comment.send", { folder, terminal });
  if (message.count === 0) throw new Error("There are no new comments: write some in Changes.");
  return message;
}
