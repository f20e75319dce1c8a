// Notices a host that is frozen: its socket stays open, and only its pulse stops.
import { PulseSeconds } from "../api/wire";

const maxMissed = 3;

/**
 * Tells when the pulse stops, and when it is back. It counts its own timer's ticks, not the time, so
 * that neither a machine's sleep nor a busy page is taken for silence. Nothing is expected before the
 * first beat, because an older host has no pulse.
 */
export function watchPulse(tell: (silent: boolean) => void): { beat(): void; stop(): void } {
  let missed = 0;
  let timer: ReturnType<typeof setInterval> | undefined;
  const tick = () => {
    if (++missed === maxMissed) tell(true);
  };
  return {
    beat() {
      if (missed >= maxMissed) tell(false);
      missed = 0;
      timer ??= setInterval(tick, PulseSeconds * 1000);
    },
    stop: () => clearInterval(timer),
  };
}
