import { expect, test } from "vitest";
import type { Terminal } from "../api/wire";
import { stateInFull, stateOf } from "./names";
import { byNeed, nextInNeed } from "./need";

const row = (id: string, more: object, minute = 0) =>
  ({
    id,
    status: "running",
    state: "idle",
    outcome: "",
    state_since: `2026-01-01T10:0${minute}:00Z`,
    ...more,
  }) as Terminal;

const server = row("server", { state: "working", of_command: true });
const works = row("works", { state: "working" });
const done = row("done", { state: "done", outcome: "ok" });
const failed = row("failed", { state: "done", outcome: "failed" }, 5);
const seen = row("seen", { outcome: "failed" }, 7);
const waits = row("waits", { state: "waiting" }, 2);
const longest = row("longest", { state: "waiting" }, 1);
const all = [server, works, done, seen, failed, waits, longest];

test("terminals are ordered waiting, failed, done, working, with commands apart", () => {
  expect(byNeed(all).map(({ id }) => id)).toEqual(["longest", "waits", "failed", "seen", "done", "works", "server"]);
});

test("the jump key takes that order, past what has been seen", () => {
  const from = (terminal: Terminal, among = all) => nextInNeed(among, terminal)?.id;
  expect([server, longest, waits, failed, done].map((one) => from(one))).toEqual([
    "longest",
    "waits",
    "failed",
    "done",
    "works",
  ]);
  const other = row("other", { state: "working" });
  expect(from(works, [...all, other])).toBe("longest");
  expect(from(works, [works, other])).toBe("other");
  expect(from(seen, [seen, server])).toBeUndefined();
});

test("a turn's outcome outlasts a glance, and a command's does not", () => {
  expect(stateOf(seen)).toBe("failed");
  expect(stateOf({ ...failed, of_command: true })).toBe("failed");
  expect(stateOf({ ...seen, of_command: true })).toBe("idle");
});

test("after a power cut, a tab says what it had come to", () => {
  expect(stateOf({ ...done, status: "stopped" })).toBe("done");
  expect(stateOf(row("a", { status: "stopped", outcome: "interrupted" }))).toBe("interrupted");
  expect(stateOf(row("a", { status: "stopped", outcome: "ok" }))).toBe("stopped");
});

test("a limit says when it ends", () => {
  const limited_until = new Date(new Date().setHours(17, 40)).toISOString();
  expect(stateInFull(row("a", { outcome: "limited", limited_until }))).toMatch(/^limited until (17|5):40/);
});
