// How a terminal stands, in the words of the page.
import type { Machine, Terminal } from "../api/wire";
import { formatMoment } from "./units";

export type Away = "connecting" | "unreachable";

/** Why a machine's terminals can't be used now, if they can't. */
export function awayOf({ status, problem }: Machine): Away | undefined {
  return status !== "connected" ? status : problem ? "unreachable" : undefined;
}

/** A row, and whether its machine is away. */
export type Standing = Terminal & { away?: Away };

/**
 * One word for a terminal. How a turn ended stays in sight until the next one, and how a command ended
 * only until it is seen. A command is "running", so that a dev server is not counted among the agents at work.
 */
export function stateOf({ status, state, exit_code, outcome, of_command, away }: Standing) {
  if (away) return "unreachable";
  if (status === "exited") return exit_code ? "failed" : status;
  if (state === "working" && of_command) return "running";
  if (state === "working" || state === "waiting") return state;
  if (outcome && outcome !== "ok" && (state === "done" || !of_command)) return outcome;
  return state === "done" ? state : status === "running" ? "idle" : status;
}

/** When what `stateOf` tells began. A glance changes the state, but not the age of a turn's end. */
export function sinceOf({ state, state_since, turn_ended_at }: Terminal): number {
  return Date.parse((state === "idle" && turn_ended_at) || state_since);
}

/** What a terminal last said: its question while it waits, else the start of its last message. */
export function lastWords({ question, last_message }: Terminal): string | undefined {
  return question || last_message;
}

/** `stateOf`, with the exit code or the end of the limit. */
export function stateInFull(terminal: Standing): string {
  const { status, exit_code, limited_until, away } = terminal;
  if (away) return away;
  const state = stateOf(terminal);
  if (terminal.over_memory) return "paused";
  if (terminal.duty?.first && status === "running") return "setting up";
  if (terminal.duty?.first && state === "failed") return "setup failed";
  if (state === "failed" && status === "exited") return `exit ${exit_code}`;
  if (state !== "limited" || !limited_until) return state;
  return Date.parse(limited_until) > Date.now() ? `limited until ${formatMoment(limited_until)}` : "limit ended";
}
