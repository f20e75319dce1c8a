import { existsSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { focused, openPage, pane, recorder, select, shows, startBerth, tab } from "./harness";

/** Headless Chromium shows no notifications, so this one reports them. */
async function catchNotifications(page: Page, shown: string[]): Promise<void> {
  await page.exposeFunction("notified", (title: string) => shown.push(title));
  await page.addInitScript(`window.Notification = class {
    static permission = "granted";
    constructor(title, { body }) { notified(title + " " + body); }
  }`);
}

test("tabs tell their state in words, the title counts who waits, and one key goes to the longest waiting", async () => {
  const berth = await startBerth();
  const [, late, early, done] = [
    await berth.start("home", "cat"),
    await berth.start("late", "cat"),
    await berth.start("early", "cat"),
    await berth.start("finished", "cat"),
  ];
  const page = await openPage(berth);
  await berth.cli("state", "done", "--from", done);
  for (const id of [early, late]) await berth.cli("state", "waiting", "--from", id);
  await expect.poll(() => page.title()).toBe("(2) Berth");
  await tab(page, done)
    .getByText(/^done \d+s$/)
    .waitFor();
  await tab(page, early)
    .getByText(/^waiting \d+s$/)
    .hover();
  const { state_source } = await berth.show(early);
  await expect.poll(() => page.locator(".tab-card").textContent()).toContain(`Known by${state_source}`);

  for (const id of [early, late, done]) {
    await page.keyboard.press("Control+Shift+J");
    await expect.poll(() => focused(page)).toBe(id);
  }
  await expect
    .poll(async () => (await berth.show(done)).state, { message: "done lasts until it is seen" })
    .toBe("idle");
  expect((await berth.show(early)).state).toBe("waiting");
});

test("an event notifies once across windows, and never for the tab in view or for a kind that is off", async () => {
  const berth = await startBerth({ config: "[notifications]\ndone = false\n" });
  const ids: string[] = [];
  for (const name of ["watched", "finished", "away", "last"]) ids.push(await berth.start(name, "cat"));
  const shown: string[] = [];
  const prepare = (page: Page) => catchNotifications(page, shown);
  for (const page of [await openPage(berth, { prepare }), await openPage(berth, { prepare })]) {
    await select(page, ids[0]!);
  }
  await berth.cli("state", "waiting", "--from", "watched");
  await berth.cli("state", "done", "--from", "finished");
  await berth.cli("state", "waiting", "--from", "away");
  await expect.poll(() => shown).toHaveLength(1);
  await berth.cli("state", "waiting", "--from", "last");
  await expect.poll(() => shown).toEqual([expect.stringContaining("away"), expect.stringContaining("last")]);
});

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
