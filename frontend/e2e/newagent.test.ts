import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage, painted, seriousViolations, startBerth, tab } from "./harness";
import { commitAll, git, idleAgent, makeShop } from "./repository";
import { startShop } from "./tasks";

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

  await page.locator(".pane-header").getByText("~/shop").waitFor(); // the page has learnt where home is
  await page.keyboard.press("Control+Shift+N");
  await expect.poll(() => page.getByLabel("Project", { exact: true }).inputValue()).toBe("~/shop");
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

test("New agent keeps the worktree ticked, trims the path, warns of a second agent and takes a base", async () => {
  const { berth, shop, agent } = await startShop();
  git(shop, "switch", "-qc", "release");
  berth.write("shop/release.txt", "1\n");
  commitAll(shop, "Release");
  git(shop, "switch", "-q", "main");
  await agent("coupon");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+N");
  await page.getByLabel("Project", { exact: true }).fill(`${shop} `);
  const codex = page.getByRole("checkbox", { name: "Codex", exact: true });
  await codex.check();
  await codex.uncheck();
  expect(await page.getByRole("checkbox", { name: "In a worktree" }).isChecked()).toBe(true);

  await page.getByRole("textbox", { name: "Branch" }).fill("coupon");
  await page.getByText("An agent already works in coupon").waitFor();
  await page.getByRole("textbox", { name: "Branch" }).fill("hotfix");
  await page.getByRole("button", { name: "Change the base" }).click();
  await page.keyboard.type("rel");
  await page.getByRole("option", { name: "release" }).click();
  await page.getByRole("button", { name: "Start Claude Code" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const made = (await berth.call("worktree.list", { folder: shop })).find(({ branch }) => branch === "hotfix");
  expect(made).toMatchObject({ base: "release", head: git(shop, "rev-parse", "release") });
  expect(made?.attempts).toBeUndefined();
});

test("New agent shows a setup before it runs, and a mistake in berth.toml with its line", async () => {
  const { berth, shop } = await startShop(`setup = "touch set-up"\n`);
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth, { colorScheme: "light" });
  const open = async (branch: string) => {
    await page.keyboard.press("Control+Shift+N");
    await page.getByRole("checkbox", { name: "In a worktree" }).check();
    await page.getByRole("textbox", { name: "Branch" }).fill(branch);
  };
  const isSetUp = async () => {
    await page.getByRole("button", { name: "Start Claude Code" }).click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const { id, cwd } = (await berth.call("terminal.list", {})).at(-1)!;
    await berth.cli("wait", id, "--text", "ready");
    return existsSync(join(cwd, "set-up"));
  };
  await open("without");
  await page.getByRole("group", { name: "Setup" }).getByText("touch set-up").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  expect(await isSetUp()).toBe(false);
  await open("with");
  await page.getByRole("checkbox", { name: /Trust this command/ }).check();
  expect(await isSetUp()).toBe(true);

  berth.write("shop/berth.toml", `check = "true"\nsetup = npm ci\n`);
  await open("broken");
  await page
    .getByRole("dialog")
    .getByText(/berth\.toml.*2/)
    .waitFor();
});
