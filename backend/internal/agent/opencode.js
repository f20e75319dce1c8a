// Written by Berth, and loaded only by an OpenCode that Berth starts. It hands events to `berth hook`.
import { spawn } from "node:child_process";

function hook(payload) {
  return new Promise((resolve) => {
    const child = spawn(process.env.BERTH_EXE, ["hook", "opencode"], {
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    let answer = "";
    child.stdout.on("data", (data) => (answer += data));
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(answer));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).catch(() => "");
}

export const Berth = async ({ client }) => {
  const subagents = new Set();
  const explained = new Set();
  let turn; // of the user's own session: { session, message, text, tokens, cut, error }
  let limited; // the session that waits for a limit to end, and then goes on by itself
  let sent = Promise.resolve();
  const tell = (name, fields) => (sent = sent.then(() => hook({ hook_event_name: name, ...fields })));

  function begin(session, prompt) {
    turn = { session, tokens: new Map() };
    limited = undefined;
    return tell("UserPromptSubmit", { session_id: session, prompt });
  }

  function end() {
    const tokens = { input: 0, output: 0 };
    for (const { input = 0, output = 0, reasoning = 0, cache = {} } of turn.tokens.values()) {
      tokens.input += input + (cache.read ?? 0) + (cache.write ?? 0);
      tokens.output += output + reasoning;
    }
    const name = turn.cut ? "Interrupt" : turn.error ? "StopFailure" : "Stop";
    tell(name, { last_assistant_message: turn.text, error: turn.error, tokens });
    turn = undefined;
  }

  // An answer may take an hour, so later events do not queue behind it.
  async function ask({ id, sessionID, permission, patterns, always, metadata }) {
    await sent;
    const answer = await hook({
      hook_event_name: "PermissionRequest",
      request_id: id,
      tool_name: permission,
      permission_suggestions: always?.length
        ? [{ type: "addRules", destination: "session", rules: always.map((ruleContent) => ({ toolName: permission, ruleContent })) }]
        : [],
      tool_input: metadata?.diff ? { file_path: metadata.filepath, diff: metadata.diff } : { patterns, ...metadata },
    });
    if (!answer) return;
    const { behavior, updatedPermissions, message } = JSON.parse(answer).hookSpecificOutput.decision;
    const reply = behavior !== "allow" ? "reject" : updatedPermissions ? "always" : "once";
    // A refusal with a message goes to the model, and the turn goes on.
    if (message) explained.add(id);
    await client._client.post({ url: `/permission/${id}/reply`, body: { reply, message } });
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      // OpenCode waits for this, and so changes no file before the turn's checkpoint is taken.
      if (!subagents.has(sessionID)) await begin(sessionID, parts.map((part) => part.text ?? "").join("\n"));
    },
    event: async ({ event: { type, properties: p } }) => {
      if (p?.info?.parentID && (type === "session.created" || type === "session.updated")) subagents.add(p.info.id);
      if (type === "permission.asked") ask(p).catch(() => {});
      if (type === "permission.replied") tell("PostToolUse", { request_id: p.requestID });
      if (type === "session.status" && p.sessionID === limited && p.status.type === "busy") begin(limited, "");
      if (!turn || p?.sessionID !== turn.session) return;

      if (type === "message.updated" && p.info.role === "assistant") {
        if (!turn.tokens.has(p.info.id)) Object.assign(turn, { message: p.info.id, text: undefined });
        turn.tokens.set(p.info.id, p.info.tokens);
      } else if (type === "message.part.updated" && p.part.type === "text" && p.part.messageID === turn.message) {
        turn.text = p.part.text;
      } else if (type === "permission.replied" && p.reply === "reject") {
        turn.cut ||= !explained.delete(p.requestID);
      } else if (type === "session.error" && p.error?.name === "MessageAbortedError") {
        turn.cut = true;
      } else if (type === "session.error") {
        turn.error = p.error?.data?.statusCode === 429 ? "rate_limit" : "unknown";
        turn.text = p.error?.data?.message;
      } else if (type === "session.status" && p.status.type === "retry") {
        // A short wait is a part of the turn.
        const minutes = Math.round((p.status.next - Date.now()) / 60000);
        if (minutes < 5 || !/limit|quota/i.test(p.status.message)) return;
        limited = turn.session;
        Object.assign(turn, { error: "rate_limit", text: `OpenCode tries again in ${minutes} minutes. ${p.status.message}` });
        end();
      } else if (type === "session.status" && p.status.type === "idle") {
        end();
      }
    },
  };
};
