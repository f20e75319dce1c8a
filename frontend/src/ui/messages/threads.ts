import type { Message } from "../../api/wire";

export interface Thread {
  first: Message;
  replies: Message[];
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
