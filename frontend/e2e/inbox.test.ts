import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectAccessibleInBothThemes, openPage, pane, seriousViolations, startBerth, type Berth } from "./harness";

const card = (page: Page, id: string) => page.locator(`[data-approval="${id}"]`);
const settled = (page: Page, id: string) => card(page, id).locator("[aria-disabled=false]").first().waitFor();
const focused = (page: Page) => page.evaluate(() => document.activeElement?.getAttribute("data-approval"));

async function ask(berth: Berth, from: string, text: string): Promise<string> {
  return (await berth.call("approval.ask", { from, text })).id;
}

async function statuses(berth: Berth): Promise<string[]> {
  return (await berth.call("approval.list", { all: true })).map(({ status }) => status);
}

test("a script's question shows exactly, and is answered by keys alone", async () => {
  const berth = await startBerth();
  const asker = await berth.start(
    "deploy",
    `berth ask $'ls\\r\\e[2Krm \\u202e<b>x</b>'; echo "first $?"; berth ask again; echo "second $?"; cat`,
  );
  const page = await openPage(berth);
  const pending = async () => (await berth.call("approval.list", {}))[0]?.id ?? "";
  await expect.poll(pending).not.toBe("");
  const first = await pending();
  await page.getByRole("button", { name: /Inbox.*1/ }).waitFor();
  await page.keyboard.press("Control+Shift+I");
  await settled(page, first);
  expect(await card(page, first).locator("pre").textContent()).toBe("lsCRESC[2Krm U+202E<b>x</b>");
  await expectAccessibleInBothThemes(page);

  await page.keyboard.press("Alt+Y");
  await expect.poll(() => berth.read(asker)).toContain("first 0");
  await expect.poll(pending).not.toBe("");
  const second = await pending();
  await settled(page, second);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Alt+N");
  await expect.poll(() => berth.read(asker)).toContain("second 3");
  await page.getByText("Nothing waits for you").waitFor();
});

test("no stray key approves, nor does a card that has just arrived or moved", async () => {
  const berth = await startBerth();
  const id = await berth.start("agent", "cat");
  const page = await openPage(berth, { prepare: (page) => page.clock.install() });
  const [a, b, c] = [await ask(berth, id, "a"), await ask(berth, id, "b"), await ask(berth, id, "c")];
  const decisions: unknown[] = [];
  page.on("request", (request) => request.url().endsWith("approval.decide") && decisions.push(request.postDataJSON()));
  await page.getByRole("button", { name: /Inbox.*3/ }).click();
  await settled(page, a);
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000);
  const allow = (approval: string) => card(page, approval).getByRole("button", { name: "Allow" });
  // The page applies events from a timer, so the paused clock must creep: far less than a card takes to settle.
  const creeping = <T>(look: () => Promise<T>) => expect.poll(() => page.clock.runFor(1).then(look));

  await page.keyboard.type("yes Y a ");
  await page.keyboard.press("Control+Enter");
  await allow(a).focus();
  await page.keyboard.press("Space");

  // A key that is held answers one card: the next is not ready, and later the key is only a repeat.
  await page.keyboard.down("Alt");
  await page.keyboard.down("y");
  await creeping(() => focused(page)).toBe(b);
  await allow(b).click({ force: true });
  await page.clock.runFor(1000);
  await settled(page, b);
  await page.keyboard.down("y");
  await page.keyboard.up("y");
  await page.keyboard.up("Alt");

  // The card with the keys is answered elsewhere. Its successor gets neither the keys nor the click.
  await berth.call("approval.decide", { id: b, allow: false });
  await creeping(() => card(page, b).count()).toBe(0);
  expect(await focused(page)).toBeNull();
  await allow(c).click({ force: true });
  await page.keyboard.press("Alt+Y");

  await page.clock.runFor(1000);
  await settled(page, c);
  const d = await ask(berth, id, "d");
  await creeping(() => card(page, d).count()).toBe(1);
  await allow(d).click({ force: true });
  await allow(c).click({ force: true });
  await expect.poll(() => statuses(berth)).toEqual(["approved", "denied", "approved", "pending"]);
  expect(decisions).toEqual([a, c].map((approval) => ({ id: approval, allow: true })));
});

test("the key shows the end of a long request before it approves, and Enter leads to the terminal", async () => {
  const berth = await startBerth();
  await berth.start("other", "cat");
  const id = await berth.start("agent", "cat");
  const long = await ask(berth, id, `echo hello${"\n".repeat(200)}rm -rf ~`);
  const short = await ask(berth, id, "ls");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+I");
  await settled(page, long);
  await page.keyboard.press("Alt+Y");
  const end = await card(page, long).getByRole("button", { name: "Allow" }).boundingBox();
  expect(end?.y).toBeLessThan(760);
  expect(await statuses(berth)).toEqual(["pending", "pending"]);
  await page.keyboard.press("Alt+Y");
  await expect.poll(() => focused(page)).toBe(short);
  await settled(page, short);
  await page.keyboard.press("Enter");
  await pane(page, id).waitFor();
  expect(await statuses(berth)).toEqual(["approved", "pending"]);
});

test("an edit that only the agent's own prompt can answer leads to its terminal", async () => {
  const berth = await startBerth({ scripts: { gemini: "berth hook gemini <hook.json; cat" } });
  await berth.start("other", "cat");
  const details = { filePath: "/src/app.ts", fileDiff: "@@ -1,2 +1,2 @@\n keep\n-old\n+new\n" };
  berth.write("hook.json", JSON.stringify({ notification_type: "ToolPermission", details }));
  const id = await berth.cli("new", "--name", "agent", "--agent", "gemini");
  const page = await openPage(berth);
  await page.getByRole("button", { name: /Inbox.*1/ }).click();
  const edit = page.getByRole("article", { name: "agent wants to edit" });
  await edit.getByText("/src/app.ts").waitFor();
  expect(await edit.locator(".approval-removed, .approval-added").allTextContents()).toEqual([
    "-old\n",
    expect.stringMatching(/^\+new\n?$/),
  ]);
  expect(await edit.getByRole("button").allTextContents()).toEqual(["Go to terminal"]);
  expect(await seriousViolations(page)).toEqual([]);
  await edit.getByRole("button").click();
  await pane(page, id).waitFor();
});

test("a denial says why, always is offered where the agent has it, and all that waits is listed", async () => {
  const berth = await startBerth({ scripts: { claude: "for _ in 1 2 3; do berth hook claude <hook.json; done; cat" } });
  const quiet = await berth.start("quiet", "cat");
  const rules = [{ toolName: "Bash", ruleContent: "make:*" }];
  const request = {
    hook_event_name: "PermissionRequest",
    tool_name: "Bash",
    tool_input: { command: "make", dangerouslyDisableSandbox: true },
    permission_suggestions: [{ type: "addRules", behavior: "allow", destination: "session", rules }],
  };
  berth.write("hook.json", JSON.stringify(request));
  const id = await berth.cli("new", "--agent", "claude");
  await berth.cli("state", "waiting", "--from", quiet);
  const page = await openPage(berth);
  await page.getByRole("button", { name: "Inbox, 2" }).click();
  await page.locator(`[data-waiter="${quiet}"]`).waitFor();
  await page.getByText("Outside the sandbox").waitFor();
  await page.getByText("Bash(make:*) in this conversation").waitFor();
  await settled(page, "1");
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Alt+R");
  await page.keyboard.type("not yet\n");
  await expect.poll(() => berth.read(id, true)).toContain("and said: not yet");
  await settled(page, "2");
  await page.getByRole("button", { name: "Deny, and say why" }).click();
  await page.keyboard.type("nor now");
  await page.getByRole("button", { name: "Deny", exact: true }).click();
  await expect.poll(() => berth.read(id, true)).toContain("and said: nor now");
  await settled(page, "3");
  await page.getByRole("button", { name: "Always allow" }).click();
  await expect.poll(() => berth.read(id, true)).toContain("updatedPermissions");
});
