import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage, painted, pane, runCommand, seriousViolations, startBerth, tab, type Berth } from "./harness";
import { commitAll, git, idleAgent, makeShop } from "./repository";

function makeProject(berth: Berth, toml: string): string {
  const shop = makeShop(berth);
  berth.write("shop/berth.toml", toml);
  commitAll(shop, "Name the commands");
  return shop;
}

const server = `require("http").createServer((_, r) => r.end("shop")).listen(+process.env.BERTH_PORT, "127.0.0.1")`;

test("an untrusted setup is reviewed, trusted and run from its banner", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const shop = makeProject(
    berth,
    `setup = "echo installed # \\u202e<b>x</b>"\ncheck = "npm test"\n[run]\nweb = "npm run dev"`,
  );
  const { id } = await berth.call("terminal.new", { cwd: shop, worktree: "coupon", agent: "claude" });
  const page = await openPage(berth);
  await pane(page, id).getByText("you have not yet trusted").waitFor();
  await page.getByRole("button", { name: "Review…" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("<b>x</b>").waitFor();
  expect(await dialog.locator(".revealed").count()).toBe(1);
  expect(await seriousViolations(page)).toEqual([]);
  await dialog.getByRole("button", { name: "Trust and run" }).click();

  await page.getByText("Setup has finished.").waitFor();
  expect(await berth.read("setup")).toContain("installed");
  await page.getByRole("status").getByRole("button", { name: "Close" }).click();
  await expect.poll(() => painted(page, id)).toContain("ready");
  expect(await page.getByRole("button", { name: "Skip setup" }).count()).toBe(0);
});

test("a failed setup offers Retry and Start anyway", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const setup = "echo fetching; read -r answer; exit 3";
  const shop = makeProject(berth, `setup = "${setup}"`);
  await berth.call("project.trust", { folder: shop, texts: [setup] });
  const { id } = await berth.call("terminal.new", { cwd: shop, worktree: "coupon", agent: "claude", prompt: "Add it" });
  const page = await openPage(berth, { colorScheme: "light", viewport: { width: 760, height: 480 } });
  for (const next of ["Retry", "Start anyway"]) {
    await page.getByText("Setting up this worktree.").waitFor();
    await berth.call("terminal.send", { terminal: id, enter: true });
    await page.getByText("Setup failed with code 3.").waitFor();
    await pane(page, id).getByRole("button", { name: next }).click();
  }
  await expect.poll(() => painted(page, id)).toContain("ready");
  expect(await berth.show(id)).toMatchObject({ agent: "claude", run: 3 });
});

test("a run command starts by one click, shows its port, and can be stopped", async () => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const web = `sleep 1; '${process.execPath}' -e '${server}'`;
  const shop = makeProject(berth, `[run]\nweb = ${JSON.stringify(web)}\nworker = "exit 2"`);
  await berth.call("project.trust", { folder: shop, texts: [web] });
  const { id } = await berth.call("terminal.new", { cwd: shop, worktree: "coupon", agent: "claude" });
  const page = await openPage(berth);
  await pane(page, id).waitFor();
  const chips = page.getByRole("group", { name: "Run commands" }).nth(1); // the first is the main folder's

  await chips.getByRole("button", { name: "Run web" }).dblclick();
  const link = chips.getByRole("button", { name: /^Open localhost:2\d{3}0$/ });
  const [opened] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
  await opened.getByText("shop").waitFor();
  await opened.close();

  await runCommand(page, "Run a project command…");
  await page.getByRole("dialog").getByRole("button", { name: "worker" }).waitFor();
  await page.getByRole("dialog").getByRole("button", { name: "worker" }).click();
  await page.getByRole("button", { name: "Trust and run" }).click();
  await chips.getByTitle("worker exited with code 2").waitFor();
  await chips.getByRole("button", { name: "Show web" }).click();
  await page.getByText("web is running.").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await chips.getByRole("button", { name: "Stop web" }).click();
  await page.getByRole("button", { name: "Run again" }).click();
  await link.waitFor();
  expect(await berth.show("web")).toMatchObject({ status: "running", run: 2 });

  await runCommand(page, "Remove this worktree…");
  expect(await page.getByRole("dialog").getByRole("list", { name: "Run commands" }).textContent()).toBe("web");
});

test("Remove all merged names the run command that it stops, which is not offered again without its folder", async () => {
  const berth = await startBerth();
  const shop = makeProject(berth, `[run]\nweb = "cat"`);
  await berth.call("project.trust", { folder: shop, texts: ["cat"] });
  const { cwd } = await berth.call("terminal.new", { cwd: shop, worktree: "coupon" });
  writeFileSync(join(cwd, "coupon.go"), "");
  commitAll(cwd, "Add coupons");
  git(shop, "merge", "coupon");
  await berth.call("terminal.new", { cwd: shop });
  await berth.cli("-C", cwd, "run", "web");
  const page = await openPage(berth);

  await runCommand(page, "Worktrees…");
  await page.getByText("Run commands stop with their worktree: web.").waitFor();
  await page.getByRole("button", { name: "Remove all merged" }).click();
  await page.getByText("Removed 1 merged worktree.").waitFor();
  await page.keyboard.press("Escape");

  const closed = (await berth.call("history.list", {})).find(({ name }) => name === "web")!;
  const { id } = await berth.call("history.reopen", { terminal: closed.id });
  await tab(page, id).click();
  await pane(page, id).getByText("its folder was gone").waitFor();
  expect(await pane(page, id).locator(".banner button").allTextContents()).toEqual(["Close"]);
});
