import { expect, test } from "vitest";
import type { Message } from "../../api/wire";
import { threadsOf } from "./threads";

const message = (id: string, thread: string | null = null) => ({ id, thread }) as Message;

test("a reply goes under its own delegation, which moves to the end, and no reply is lost", () => {
  const threads = threadsOf([message("1"), message("2"), message("3", "gone"), message("4", "1")]);
  expect(threads.map(({ first, replies }) => [first, ...replies].map(({ id }) => id))).toEqual([
    ["2"],
    ["3"],
    ["1", "4"],
  ]);
});
