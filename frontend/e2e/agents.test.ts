import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { openPage, pane, recorder, select, shows, startBerth, tab } from "./harness";

test("Shift+Enter is a new line to an agent", async () => {
  const berth = await startBerth({ scripts: { claude: recorder("keys").replace("exec ", "") } });
  const id = await berth.cli("new", "--agent", "claude", "--name", "helper");
  const page = await openPage(berth);
  await shows(page, id, "ready");
  await tab(page, id).getByText("claude").waitFor();
  await page.keyboard.press("Shift+Enter");
  await expect.poll(() => berth.file("keys")).toBe("\x1b\r");
});

test("after a stop, one agent resumes with a click and the rest with Resume all", async () => {
  const claude = `echo '{"hook_event_name":"UserPromptSubmit","session_id":"of-'$BERTH_TERMINAL'"}' | berth hook claude
    echo "started: $(echo "$*" | grep -o 'resume of-[0-9]*')"; read -r _`;
  const berth = await startBerth({ scripts: { claude } });
  const [first, second] = [await berth.cli("new", "--agent", "claude"), await berth.cli("new", "--agent", "claude")];
  for (const id of [first, second]) await berth.cli("wait", id, "--text", "started");
  await berth.cli("host", "stop");
  await berth.cli("host", "start");

  const page = await openPage(berth);
  await page.getByRole("button", { name: "Resume", exact: true }).click();
  await shows(page, first, `resume of-${first}`);
  expect((await berth.show(second)).status).toBe("stopped");
  await page.getByRole("button", { name: "Resume all" }).click();
  await select(page, second);
  await shows(page, second, `resume of-${second}`);
  expect((await berth.show(first)).run).toBe(2);
});

test("files go into an agent's own folder only once the person agrees", async () => {
  const berth = await startBerth({ scripts: { codex: "echo started; read -r _" } });
  const id = await berth.cli("new", "--agent", "codex");
  const page = await openPage(berth);
  const { files } = (await berth.call("agent.list", {})).find(({ name }) => name === "codex")!;
  await pane(page, id).getByText(files[0]!).waitFor();
  expect(files.filter(existsSync)).toEqual([]);
  await page.getByRole("button", { name: "Set up" }).click();
  await expect.poll(() => files.filter(existsSync)).toEqual(files);
});
