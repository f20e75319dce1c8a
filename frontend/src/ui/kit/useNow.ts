import { useEffect, useState } from "react";

/** The time in milliseconds, refreshed every `everyMs`; null stops the clock. */
export function useNow(everyMs: number | null = 1000): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    if (everyMs === null) return;
    // All clocks tick together, so that fifty of them cost one frame.
    const timer = setTimeout(() => setTick(tick + 1), everyMs - (Date.now() % everyMs));
    return () => clearTimeout(timer);
  }, [everyMs, tick]);
  return Date.now();
}
