import { expect, onTestFinished, test, vi } from "vitest";
import type { Terminal } from "../api/wire";
import { sinceOf, stateInFull, stateOf } from "./standing";
import { byNeed, jumper } from "./need";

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

function jumps(times: number, from: Terminal | undefined, among: Terminal[]) {
  const next = jumper();
  const terminals = structuredClone(among);
  return Array.from({ length: times }, () => {
    from = next(terminals, from);
    if (from?.state === "done") from.state = "idle";
    return from?.id;
  }).join(" ");
}

test("the jump key takes that order once, past what has been seen, and then begins again", () => {
  expect(jumps(8, server, all)).toBe("longest waits failed done works longest waits works");
  const other = row("other", { state: "working" });
  expect(jumps(1, works, [...all, other])).toBe("longest");
  expect(jumps(2, works, [works, other])).toBe("other works");
  expect(jumps(1, seen, [seen, server])).toBe("");
});

test("a glance does not make an old turn look new", () => {
  const turn_ended_at = "2026-01-01T09:00:00Z";
  expect(sinceOf({ ...seen, turn_ended_at })).toBe(Date.parse(turn_ended_at));
  expect(sinceOf({ ...waits, turn_ended_at })).toBe(Date.parse(waits.state_since));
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
  vi.setSystemTime(new Date(2026, 0, 1, 12));
  onTestFinished(() => void vi.useRealTimers());
  const limited_until = new Date(2026, 0, 1, 17, 40).toISOString();
  expect(stateInFull(row("a", { outcome: "limited", limited_until }))).toMatch(/^limited until (17|5):40/);
  vi.setSystemTime(new Date(2026, 0, 1, 18));
  expect(stateInFull(row("a", { outcome: "limited", limited_until }))).toBe("limit ended");
});
