import { useEffect, useRef, useState } from "react";

const gapMs = 600;

/** Follows `value`, but changes at most once in a while: a storm of changes then makes no storm of calls. */
export function usePaced<T>(value: T): T {
  const [paced, setPaced] = useState(value);
  const changedAt = useRef(-gapMs);
  useEffect(() => {
    if (value === paced) return;
    const follow = () => {
      changedAt.current = performance.now();
      setPaced(value);
    };
    const wait = changedAt.current + gapMs - performance.now();
    if (wait <= 0) return follow();
    const timer = setTimeout(follow, wait);
    return () => clearTimeout(timer);
  }, [value, paced]);
  return paced;
}
