import type { Message, Terminal } from "../../api/wire";

export interface Thread {
  first: Message;
  replies: Message[];
}

/** The messages of all machines, oldest first. Each machine's keep their own order, whatever its clock has done. */
export function inOneList(lists: Message[][]): Message[] {
  const timed = lists.flatMap((own) => {
    let at = 0;
    return own.map((message) => ({ message, at: (at = Math.max(at, Date.parse(message.at))) }));
  });
  return timed.sort((a, b) => a.at - b.at).map(({ message }) => message);
}

/**
 * Puts each reply under its delegation, and the thread with the latest message last. A reply that is
 * unthreaded, or whose delegation is no longer listed, stands alone.
 */
export function threadsOf(messages: Message[]): Thread[] {
  const threads = new Map<string, Thread>();
  for (const message of messages) {
    const parent = message.thread === null ? undefined : threads.get(message.thread);
    const thread = parent ?? { first: message, replies: [] };
    parent?.replies.push(message);
    threads.delete(thread.first.id);
    threads.set(thread.first.id, thread);
  }
  return [...threads.values()];
}

interface Status {
  text: string;
  remedy?: "Resume" | "Continue" | "Send again";
}

const endings: Record<string, string> = {
  failed: "Its turn failed, without a reply",
  interrupted: "Its turn was interrupted, without a reply",
  limited: "Its turn ended at the usage limit, without a reply",
};

/** What has become of a message to `target`, and what the person can do about it. */
export function statusOf(message: Message, target: Terminal | undefined, threaded: boolean): Status {
  const { queued, pending, reply, outcome, from, from_program } = message;
  const own = from === "" && !from_program;
  if (queued && target && (target.status !== "running" || !target.agent)) {
    const text = target.status === "stopped" ? "Not typed: its agent is stopped" : "Not typed: no agent runs there";
    return { text, remedy: target.resumable ? "Resume" : undefined };
  }
  if (queued && own && target?.queue_paused) return { text: "Not typed: its queue is paused", remedy: "Continue" };
  if (queued) return { text: "Queued until the agent is idle, with an empty prompt" };
  if (pending && outcome) return { text: endings[outcome] ?? "", remedy: own && target ? "Send again" : undefined };
  if (pending) return { text: "Awaiting a reply" };
  return { text: reply && !threaded ? "A reply to an earlier request" : "" };
}
