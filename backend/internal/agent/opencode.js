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
  let turn; // of the user's own session: { session, message, text }
  let sent = Promise.resolve();
  const tell = (name, fields) => (sent = sent.then(() => hook({ hook_event_name: name, ...fields })));

  // An answer may take an hour, so later events do not queue behind it.
  async function ask({ id, sessionID, permission, patterns, metadata }) {
    await sent;
    const answer = await hook({
      hook_event_name: "PermissionRequest",
      request_id: id,
      tool_name: permission,
      tool_input: metadata?.diff ? { file_path: metadata.filepath, diff: metadata.diff } : { patterns, ...metadata },
    });
    if (!answer) return;
    const allowed = JSON.parse(answer).hookSpecificOutput.decision.behavior === "allow";
    await client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response: allowed ? "once" : "reject" },
    });
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      if (subagents.has(sessionID)) return;
      turn = { session: sessionID };
      tell("UserPromptSubmit", { session_id: sessionID, prompt: parts.map((part) => part.text ?? "").join("\n") });
    },
    event: async ({ event: { type, properties: p } }) => {
      if (p?.info?.parentID && (type === "session.created" || type === "session.updated")) subagents.add(p.info.id);
      if (type === "permission.asked") ask(p).catch(() => {});
      if (type === "permission.replied") tell("PostToolUse", { request_id: p.requestID });
      if (!turn || p?.sessionID !== turn.session) return;

      if (type === "message.updated" && p.info.role === "assistant" && p.info.id !== turn.message) {
        turn = { session: turn.session, message: p.info.id };
      } else if (type === "message.part.updated" && p.part.type === "text" && p.part.messageID === turn.message) {
        turn.text = p.part.text;
      } else if (type === "permission.replied" && p.reply === "reject") {
        turn.cut = true;
      } else if (type === "session.error") {
        turn.cut = true;
      } else if (type === "session.status" && p.status.type === "idle") {
        tell(turn.cut ? "Interrupt" : "Stop", { last_assistant_message: turn.text });
        turn = undefined;
      }
    },
  };
};
