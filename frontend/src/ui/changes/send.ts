import { host } from "../../api/link";
import type { Terminal } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { toast } from "../kit";
import { countComments, reviewMessage, written } from "./comments";
import { commentsOf, dropComments } from "./drafts";

const sending = new Set<string>();

/** Sends a terminal's comments as one message. They are kept until the host has it. */
export async function sendReview(terminal: Terminal): Promise<void> {
  const ready = written(commentsOf(terminal.id));
  if (ready.length === 0) throw new Error("There are no comments to send: write some in Changes.");
  if (sending.has(terminal.id)) return;
  sending.add(terminal.id);
  selectTerminal(terminal.id);
  try {
    const { queued } = await host.call("message.delegate", { to: terminal.id, text: reviewMessage(ready) });
    dropComments(terminal.id, ready);
    const counted = countComments(ready);
    toast(queued ? `${counted} will be typed when the agent is free.` : `Sent ${counted} to ${nameOf(terminal)}.`);
  } finally {
    sending.delete(terminal.id);
  }
}
