import { host } from "./link";

/** An error that repeats on every frame must not become a storm of calls. */
const maxPerMinute = 10;
let sent: number[] = [];

/** Puts an error that nothing handled in the host's journal. */
export function reportError(error: unknown): void {
  const now = performance.now();
  sent = sent.filter((at) => now - at < 60_000);
  if (sent.length >= maxPerMinute) return;
  sent.push(now);
  const { name, message, stack } = error instanceof Error ? error : { name: "", message: String(error), stack: "" };
  host.call("page.error", { name, message: message.slice(0, 2000), stack: stack?.slice(0, 16_000) }).catch(() => {
    // With the host away, the console is all that is left, and it has the error already.
  });
}

export function reportUncaughtErrors(): void {
  // Without an error object the event is a browser's own notice, such as a ResizeObserver's delay.
  addEventListener("error", (event) => event.error != null && reportError(event.error));
  addEventListener("unhandledrejection", (event) => reportError(event.reason));
}
