import { expect, test } from "vitest";
import type { Entry, Kind } from "../../api/wire";
import { fittingRange, lanesOf, summary } from "./timeline";

const now = Date.parse("2026-03-01T12:00:00Z");

function entry(kind: Kind, terminal: string, secondsAgo: number, untilAgo = secondsAgo, count = 1): Entry {
  const at = (ago: number) => new Date(now - ago * 1000).toISOString();
  return { seq: 0, kind, terminal, count, at: at(secondsAgo), last_at: at(untilAgo), detail: {} };
}

test("a lane places its marks in the range and adds up their counts", () => {
  const lanes = lanesOf(
    [
      entry("remount.admitted", "1", 101),
      entry("terminal.created", "2", 50),
      entry("remount.admitted", "1", 75),
      entry("remount.refused", "1", 200, 50, 1107),
      entry("crash", "", -5),
    ],
    now,
    100_000,
  );
  expect([...lanes.keys()]).toEqual(["1", ""]);
  expect(lanes.get("1")?.marks).toMatchObject([
    { outcome: "refused", from: 0, to: 0.5 },
    { outcome: "admitted", from: 0.25 },
  ]);
  expect([...lanes.values()].map(summary)).toEqual(["1 admitted, 1,107 refused", "1 fault"]);
  expect(lanes.get("")?.marks).toMatchObject([{ from: 1 }]);
});

test("a long journal makes a bounded number of marks and loses no count", () => {
  const journal = Array.from({ length: 5000 }, (_, i) => entry("restart.admitted", "1", i / 50));
  const marks = lanesOf(journal, now, 100_000).get("1")?.marks ?? [];
  expect(marks.length).toBeLessThanOrEqual(201);
  expect(marks.reduce((sum, mark) => sum + mark.count, 0)).toBe(5000);
});

test("the range fits the latest trouble", () => {
  expect(fittingRange([], now)).toBe(300_000);
  expect(fittingRange([entry("crash", "", 400), entry("terminal.created", "1", 1)], now)).toBe(3_600_000);
});
