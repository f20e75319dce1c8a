// Written by Berth, and loaded only by a Pi that Berth starts. It hands events to `berth hook`.
import { spawn } from "node:child_process";

// Pi tells an extension of an error, but not whether it will try again. By default it does so
// after each of these pauses, so an error ends the turn only once the next has passed.
const retrySeconds = [2, 4, 8];

function hook(payload) {
  return new Promise((resolve) => {
    const child = spawn(process.env.BERTH_EXE, ["hook", "pi"], { stdio: ["pipe", "ignore", "ignore"], windowsHide: true });
    child.on("error", resolve);
    child.on("close", resolve);
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).catch(() => {});
}

export default function (pi) {
  let turn; // { tokens, errors, last, timer }
  let sent = Promise.resolve();
  const tell = (name, fields) => (sent = sent.then(() => hook({ hook_event_name: name, ...fields })));

  function begin(prompt, ctx) {
    turn = { tokens: { input: 0, output: 0 }, errors: 0 };
    return tell("UserPromptSubmit", { session_id: ctx.sessionManager.getSessionId(), prompt });
  }

  function end() {
    if (!turn) return;
    const { tokens, last, timer } = turn;
    clearTimeout(timer);
    turn = undefined;
    if (!last || last.stopReason === "aborted") return tell("Interrupt", { tokens });
    if (last.stopReason === "error") {
      const error = /^429\b|usage limit/i.test(last.errorMessage) ? "rate_limit" : "unknown";
      return tell("StopFailure", { last_assistant_message: last.errorMessage, error, tokens });
    }
    const texts = last.content.filter((part) => part.type === "text").map((part) => part.text);
    return tell("Stop", { last_assistant_message: texts.join("\n"), tokens });
  }

  pi.on("session_start", async (_, { sessionManager }) => {
    const resumed = sessionManager.getEntries().some((entry) => entry.type === "message");
    await tell("SessionStart", { session_id: sessionManager.getSessionId(), source: resumed ? "resume" : "startup" });
  });
  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    end();
    await begin(prompt, ctx);
  });
  pi.on("agent_start", async (_, ctx) => {
    if (turn) clearTimeout(turn.timer);
    else await begin("", ctx);
  });
  pi.on("agent_end", async ({ messages }) => {
    if (!turn) return;
    for (const message of messages.filter(({ role }) => role === "assistant")) {
      const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = message.usage ?? {};
      turn.tokens.input += input + cacheRead + cacheWrite;
      turn.tokens.output += output;
      turn.last = message;
      turn.errors = message.stopReason === "error" ? turn.errors + 1 : 0;
    }
    const pause = retrySeconds[turn.errors - 1];
    if (pause) turn.timer = setTimeout(end, (pause + 1) * 1000);
    else await end();
  });
  pi.on("session_shutdown", async () => {
    await end();
  });
}
