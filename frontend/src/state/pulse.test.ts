import { expect, onTestFinished, test, vi } from "vitest";
import { watchPulse } from "./pulse";

test("silence is told once, and only of a host that had a pulse", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const told: boolean[] = [];
  const pulse = watchPulse((silent) => told.push(silent));
  vi.advanceTimersByTime(60_000);
  for (let i = 0; i < 10; i++) {
    pulse.beat();
    vi.advanceTimersByTime(2500);
  }
  expect(told).toEqual([]);
  vi.advanceTimersByTime(60_000);
  pulse.beat();
  pulse.stop();
  vi.advanceTimersByTime(60_000);
  expect(told).toEqual([true, false]);
});
