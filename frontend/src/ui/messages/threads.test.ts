import { expect, test } from "vitest";
import type { Message, Terminal } from "../../api/wire";
import { statusOf, threadsOf } from "./threads";

const message = (id: string, thread: string | null = null) => ({ id, thread }) as Message;

test("a reply goes under its own delegation, which moves to the end, and no reply is lost", () => {
  const threads = threadsOf([message("1"), message("2"), message("3", "gone"), message("4", "1")]);
  expect(threads.map(({ first, replies }) => [first, ...replies].map(({ id }) => id))).toEqual([
    ["2"],
    ["3"],
    ["1", "4"],
  ]);
});

test("a message says what became of it, and what can be done", () => {
  const agent = { status: "running", agent: "claude" };
  const status = (message: object, target: object) =>
    statusOf({ from: "", ...message } as Message, target as Terminal, false);
  expect(status({ queued: true }, agent).text).toMatch(/^Queued/);
  expect(status({ queued: true }, { ...agent, status: "exited", resumable: "claude" }).remedy).toBe("Resume");
  expect(status({ queued: true }, { ...agent, queue_paused: true }).remedy).toBe("Continue");
  expect(status({ pending: true, outcome: "interrupted" }, agent).remedy).toBe("Send again");
  expect(status({ pending: true, outcome: "interrupted", from: "2" }, agent).remedy).toBeUndefined();
});
