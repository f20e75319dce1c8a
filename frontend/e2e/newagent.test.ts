import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage, painted, runCommand, seriousViolations, startBerth, tab } from "./harness";
import { git, idleAgent, makeShop } from "./repository";

test("a newcomer gets from the first screen to a running agent by keys alone", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const shop = makeShop(berth);
  const page = await openPage(berth);
  await page.getByText("npm install -g @openai/codex").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Start Claude Code" }).waitFor();
  await page.keyboard.type("~/shap\n");
  await expect.poll(() => page.getByRole("alert").textContent()).toContain("shap");
  await page.keyboard.press("Control+A");
  await page.keyboard.type("~/shop");
  for (const next of ["More", "Claude Code", "Prompt"]) {
    await page.keyboard.press("Tab");
    await page.getByLabel(next, { exact: true }).and(page.locator(":focus")).waitFor();
  }
  await page.keyboard.type("Add a coupon field");
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Control+Enter");

  await page.getByRole("dialog").waitFor({ state: "detached" });
  const [terminal] = await berth.call("terminal.list", {});
  expect(terminal).toMatchObject({ agent: "claude", cwd: shop, name: "Add a coupon field" });
  await expect.poll(() => painted(page, terminal!.id)).toContain("ready");
  await page.keyboard.type("typed");
  await expect.poll(() => berth.read(terminal!.id)).toContain("typed");
});

test("one prompt goes to several agents, each in its own worktree, with progress", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent, codex: idleAgent } });
  const shop = makeShop(berth);
  const gate = join(berth.work, "gate");
  chmodSync(
    berth.write("shop/.git/hooks/post-checkout", `#!/bin/sh\nuntil [ -e '${gate}' ]; do sleep .05; done`),
    0o755,
  );
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth, { colorScheme: "light" });
  const prompt = `Fix the "cart" <b>total</b>\n$(touch ran) ${"and 'more' ".repeat(600)}`;

  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("textbox", { name: "Prompt" }).fill(prompt);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("checkbox", { name: "Codex", exact: true }).check();
  await page.getByRole("textbox", { name: "Branch" }).fill("total");
  await page.getByText("Makes total-claude and total-codex from the last commit of main").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole("button", { name: "Start 2 agents" }).click();
  await page.getByRole("dialog").getByText("Checking out files").waitFor();
  writeFileSync(gate, "");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  const agents = (await berth.call("terminal.list", {})).filter(({ agent }) => agent);
  expect(agents.map(({ agent }) => agent)).toEqual(["claude", "codex"]);
  for (const { id, agent, cwd, project } of agents) {
    expect(project).toBe(shop);
    expect(git(cwd, "branch", "--show-current")).toBe(`total-${agent}`);
    expect(readFileSync(join(cwd, ".env"), "utf8")).toBe("KEY=1\n");
    await expect.poll(() => berth.read(id)).toContain("ready");
    expect(readFileSync(join(berth.work, `${agent}.prompt`), "utf8")).toBe(prompt);
    await expect.poll(() => tab(page, id).textContent()).toContain(`total-${agent}`);
  }
  expect((await berth.call("agent.list", {})).find(({ name }) => name === "codex")?.setup).toBe("installed");
});

test("removing a worktree names what would be lost, and asks again if that grows", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  const { id, cwd } = await berth.call("terminal.new", { name: "worker", cwd: shop, worktree: "coupon" });
  git(cwd, "commit", "--allow-empty", "-qm", "Begin on coupons");
  writeFileSync(join(cwd, "<img src=x>.txt"), "draft");
  const page = await openPage(berth);
  await expect.poll(() => tab(page, id).textContent()).toContain("coupon");

  await runCommand(page, "Remove this worktree…");
  const listed = (name: string) => page.getByRole("list", { name }).getByRole("listitem").allTextContents();
  await expect.poll(() => listed("Uncommitted files")).toEqual(["<img src=x>.txt"]);
  expect(await listed("Ignored files")).toEqual([".env"]);
  expect(await listed("Commits not in main")).toEqual([expect.stringContaining("Begin on coupons")]);
  expect(await listed("Terminals running there")).toEqual([expect.stringContaining("worker")]);
  expect(await seriousViolations(page)).toEqual([]);

  writeFileSync(join(cwd, "late.txt"), "more");
  const agree = page.getByRole("button", { name: "Delete these files and remove" });
  await agree.click();
  await expect.poll(() => listed("Uncommitted files")).toContain("late.txt");
  expect((await berth.show(id)).status).toBe("running");
  await agree.click();
  await page.getByText("The branch coupon is kept.").waitFor();
  expect(existsSync(cwd)).toBe(false);
  expect(await berth.call("terminal.list", {})).toEqual([]);
  expect(git(shop, "log", "-1", "--format=%s", "coupon")).toBe("Begin on coupons");
});

test("a worktree whose tab was closed can still be found and removed", async () => {
  const berth = await startBerth({ config: "[worktrees]\ncopy = []\n" });
  const shop = makeShop(berth);
  const id = await berth.start("shell", undefined, shop);
  await berth.cli("close", (await berth.call("terminal.new", { cwd: shop, worktree: "spare" })).id);
  const page = await openPage(berth);
  await expect.poll(() => tab(page, id).textContent()).toContain("main");

  await runCommand(page, "Worktrees…");
  const remove = page.getByRole("button", { name: "Remove spare" });
  await remove.waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await remove.click();
  await page.getByText("Nothing would be lost").waitFor();
  await page.getByRole("button", { name: "Remove worktree" }).click();
  await expect.poll(() => page.locator(".worktree-list li").count()).toBe(1);
  expect(git(shop, "branch", "--list", "spare")).toBe("");
});

test("with no agent installed, the first screen leads to a shell", async () => {
  const berth = await startBerth();
  const page = await openPage(berth, { colorScheme: "light" });
  await page.getByText("No agent is installed yet").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await expect.poll(() => berth.call("terminal.list", {})).toMatchObject([{ shell: true }]);
});

test("an agent starts in a worktree that is there already", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const { cwd } = await berth.call("terminal.new", { cwd: makeShop(berth), worktree: "coupon" });
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("group", { name: "Existing worktrees" }).getByRole("button", { name: "coupon" }).click();
  await page.getByRole("button", { name: "Start Claude Code" }).click();
  await expect.poll(async () => (await berth.call("terminal.list", {}))[1]).toMatchObject({ agent: "claude", cwd });
});
