import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StallWatch } from "./stall";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watching(hidden = false) {
  const stalled = vi.fn();
  const watch = new StallWatch(stalled, () => hidden);
  watch.began();
  return { watch, stalled };
}

test("a write that never finishes is one stall", () => {
  const { stalled } = watching();
  vi.advanceTimersByTime(60_000);
  expect(stalled).toHaveBeenCalledOnce();
});

test("slow progress is no stall, and an idle view keeps no timer", () => {
  const { watch, stalled } = watching();
  for (let i = 0; i < 20; i++) {
    watch.began();
    vi.advanceTimersByTime(3000);
    watch.finished();
  }
  watch.finished();
  vi.advanceTimersByTime(1000);
  expect(stalled).not.toHaveBeenCalled();
  expect(vi.getTimerCount()).toBe(0);
});

test("a sleep is no stall", () => {
  const { stalled } = watching();
  vi.setSystemTime(Date.now() + 8 * 3600_000);
  vi.advanceTimersByTime(2000);
  expect(stalled).not.toHaveBeenCalled();
});

test("a hidden page is no stall", () => {
  const { stalled } = watching(true);
  vi.advanceTimersByTime(3600_000);
  expect(stalled).not.toHaveBeenCalled();
});
