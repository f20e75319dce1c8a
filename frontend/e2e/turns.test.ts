import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { focused, openPage, pane, select, seriousViolations, shows, startBerth, tab, type Berth } from "./harness";

async function turn(berth: Berth, from: string, prompt: string, final?: string, outcome = "ok") {
  await berth.cli("state", "working", "--from", from, "--text", prompt);
  if (final) await berth.cli("state", "done", "--from", from, "--text", final, "--outcome", outcome);
}

const queued = (page: Page) => page.locator("[data-prompt] .folded").allTextContents();

test("tabs, the Overview and Activity tell what came of each turn", async () => {
  const berth = await startBerth();
  await berth.start("home", "cat");
  const busy = await berth.start("busy", "cat");
  const good = await berth.start("good", "cat");
  const bad = await berth.start("bad", "seq 100; read -r _; seq 101 400; cat");
  await berth.cli("wait", bad, "--text", "100");
  await turn(berth, busy, "Refactor");
  await turn(berth, good, "Run the tests", "All tests pass ⚠\ufe0f");
  await turn(berth, bad, "Build <b>it</b>", "The build fails", "failed");
  await berth.cli("send", bad, "--enter", "");
  await berth.cli("state", "done", "--from", bad, "--text", "The build fails", "--outcome", "failed");
  const page = await openPage(berth);
  await expect.poll(() => tab(page, bad).textContent()).toMatch(/failed \d+s.*The build fails/);
  await expect.poll(() => tab(page, good).textContent()).toMatch(/done \d+s.*All tests pass/);

  await page.keyboard.press("Control+Shift+O");
  const tiles = () => page.locator("[data-tile]").evaluateAll((all) => all.map((one) => one.getAttribute("data-tile")));
  await expect.poll(async () => (await tiles()).slice(0, 3)).toEqual([bad, good, busy]);

  await page.keyboard.press("Control+Shift+K");
  const fresh = page.getByRole("region", { name: "Since you last looked" }).getByRole("article");
  await fresh.getByText("All tests pass ⚠\ufe0f").waitFor();
  await page.getByRole("region", { name: "Now" }).getByText("Refactor").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByText("Build <b>it</b>").click();
  await expect.poll(() => focused(page)).toBe(bad);
  await shows(page, bad, "\n100\n");
  await expect.poll(() => tab(page, bad).textContent(), { message: "a glance erases nothing" }).toContain("failed");

  await page.getByRole("button", { name: "Activity, 1" }).click();
  await expect.poll(() => fresh.allTextContents()).toEqual([expect.stringContaining("All tests pass")]);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Activity", exact: true }).waitFor();
});

test("prompts are queued, edited, moved and cancelled, and wait after a failure", async () => {
  const berth = await startBerth();
  const id = await berth.start("agent", "cat >typed");
  await turn(berth, id, "Work");
  const page = await openPage(berth);
  await select(page, id);
  await page.keyboard.press("Control+Shift+X");
  for (const text of ["one", "wrong", "tow"]) {
    await page.keyboard.type(text);
    await page.keyboard.press("Control+Enter");
  }
  await expect.poll(() => queued(page)).toEqual(["one", "wrong", "tow"]);
  const item = (text: string) => page.locator("[data-prompt]", { hasText: text });
  await item("wrong").getByRole("button", { name: "Cancel this prompt" }).dblclick();
  await expect.poll(() => queued(page)).toEqual(["one", "tow"]);
  await item("tow").getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Queued prompt" }).fill("two");
  await page.keyboard.press("Control+Enter");
  await item("two").getByRole("button", { name: "Move up" }).click();
  await expect.poll(() => queued(page)).toEqual(["two", "one"]);
  await tab(page, id).getByText("2 queued").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await berth.cli("state", "done", "--from", id, "--outcome", "failed");
  await page.keyboard.press("Control+Shift+I");
  await page.getByText("has a paused queue").waitFor();
  expect(berth.file("typed")).toBe("");
  await pane(page, id).getByRole("button", { name: "Continue the queue" }).click();
  await expect.poll(() => berth.file("typed")).toBe("two\n");
});

test("a prompt that is being edited waits, even with its panel closed", async () => {
  const berth = await startBerth();
  const id = await berth.start("agent", "cat >typed");
  await turn(berth, id, "Work");
  await berth.cli("queue", "add", id, "drop prod");
  const page = await openPage(berth);
  await select(page, id);
  await page.keyboard.press("Control+Shift+X");
  await page.getByRole("button", { name: "Edit" }).click();
  const field = page.getByRole("textbox", { name: "Queued prompt" });
  await field.fill("drop the");
  await berth.cli("state", "done", "--from", id);
  await tab(page, id).getByText("1 paused").waitFor();
  await page.keyboard.press("Control+Shift+X");
  await expect.poll(() => berth.cli("queue", "ls", id)).toContain("drop the");
  await page.keyboard.press("Control+Shift+X");
  await expect.poll(() => field.inputValue()).toBe("drop the");
  await field.fill("drop the copy");
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => berth.file("typed")).toBe("drop the copy\n");
});

test("with the queue open, its command still leads to the field", async () => {
  const berth = await startBerth();
  const [one, other] = [await berth.start("one", "cat >>typed"), await berth.start("other", "cat >>typed")];
  const page = await openPage(berth);
  await select(page, one);
  await page.keyboard.press("Control+Shift+X");
  await tab(page, other).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Queue a prompt" }).click();
  await page.keyboard.type("by the menu");
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => berth.cli("queue", "ls", other)).toContain("by the menu");
  await select(page, one);
  await page.keyboard.press("Control+Shift+X");
  await page.keyboard.type("by the key");
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => berth.cli("queue", "ls", one)).toContain("by the key");
  await page.keyboard.press("Control+Shift+W");
  await page.getByRole("dialog").getByText("Its queued prompt is not kept.").waitFor();
});

test("a turn that ends in view is seen, however it ends", async () => {
  const berth = await startBerth();
  const id = await berth.start("agent", "cat");
  await turn(berth, id, "Work");
  const page = await openPage(berth);
  await select(page, id);
  await berth.cli("state", "idle", "--from", id, "--outcome", "interrupted");
  await expect.poll(() => berth.call("turn.list", {})).toMatchObject([{ outcome: "interrupted", unseen: false }]);
});

test("after a power cut, Continue resumes the agent and tells it to go on, ahead of its queue", async () => {
  const claude = `case "$*" in *--resume*) echo '{"hook_event_name":"SessionStart","session_id":"a","source":"resume"}' ;;
    *) echo '{"hook_event_name":"UserPromptSubmit","session_id":"a"}' ;; esac | berth hook claude
    stty raw -echo; printf '\\033[?2004h\\033[H\\033[2J❯ '; cat >keys`;
  const berth = await startBerth({ scripts: { claude } });
  const id = await berth.cli("new", "--agent", "claude");
  await berth.cli("wait", id, "--text", "❯");
  await berth.cli("queue", "add", id, "commit and push");
  await berth.cli("host", "stop");
  await berth.cli("host", "start");
  const page = await openPage(berth);
  await tab(page, id).getByText("interrupted").waitFor();
  await page.getByRole("button", { name: "Continue", exact: true }).click();
  await expect.poll(() => berth.file("keys")).toContain("Continue.");
  expect(berth.file("keys")).not.toContain("commit");
});
