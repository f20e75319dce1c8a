import { ApiError, host } from "./link";
import type { PageError } from "./wire";

// An error that repeats on every frame must not become a storm of calls, so errors are counted here
// and sent together.
const gatherMs = 1000;
const maxKinds = 10;
const further: PageError = { name: "Error", message: "further errors, which are only counted" };

const unsent = new Map<string, { error: PageError; count: number }>();
let timer: ReturnType<typeof setTimeout> | undefined;

function tally(seen: PageError, count: number): void {
  const error = unsent.size < maxKinds || unsent.has(JSON.stringify(seen)) ? seen : further;
  const key = JSON.stringify(error);
  unsent.set(key, { error, count: count + (unsent.get(key)?.count ?? 0) });
  timer ??= setTimeout(send, gatherMs);
}

function send(): void {
  clearTimeout(timer);
  timer = undefined;
  for (const { error, count } of unsent.values()) {
    host.call("page.error", { ...error, repeats: count - 1 }).catch((failure: unknown) => {
      if (failure instanceof ApiError && failure.code === "unavailable") tally(error, count);
    });
  }
  unsent.clear();
}

/** Puts an error that nothing handled in the host's journal. */
export function reportError(error: unknown): void {
  const { name, message, stack } = error instanceof Error ? error : { name: "", message: String(error), stack: "" };
  const first = timer === undefined;
  tally({ name, message: message.slice(0, 2000), stack: stack?.slice(0, 16_000) }, 1);
  if (!first) return;
  // The page may not live to send it later.
  send();
  timer = setTimeout(send, gatherMs);
}

export function reportUncaughtErrors(): void {
  // Without an error object the event is a browser's own notice, such as a ResizeObserver's delay.
  addEventListener("error", (event) => event.error != null && reportError(event.error));
  addEventListener("unhandledrejection", (event) => reportError(event.reason));
}
