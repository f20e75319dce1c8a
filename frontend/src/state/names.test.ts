import { expect, test } from "vitest";
import { topicOf } from "./names";

test.each([
  ["claude", "✳ Claude Code", ""],
  ["claude", "◐ Fix the Claude Code hook", "Fix the Claude Code hook"],
  ["codex", "⠴ shop", "shop"],
  ["codex", "[ ! ] Action Required | Round prices | shop", "Round prices | shop"],
  ["codex", "[ . ] Action Required | Round prices | shop", "Round prices | shop"],
  ["", "⠴ building", "⠴ building"],
])("the title that %s sets, %s, says only what its row does not", (agent, title, topic) => {
  expect(topicOf({ agent, title })).toBe(topic);
});
