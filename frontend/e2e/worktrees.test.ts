import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { type Berth, openPage, runCommand, seriousViolations, startBerth } from "./harness";
import { commitAll, git, makeShop } from "./repository";

/** Waits until the sidebar shows a branch, as the commands need git's status. */
function known(page: Page, branch: string): Promise<void> {
  // A worktree's name is there before git has answered, and its standing is not.
  const line = page.locator("[data-selected=true] .branch", { hasText: branch });
  return (branch === "main" ? line : line.locator(".standing")).waitFor();
}

/** Makes a worktree with one commit, and an idle shell. */
async function task(berth: Berth, shop: string, branch: string, file: string) {
  const terminal = await berth.call("terminal.new", { cwd: shop, worktree: branch });
  writeFileSync(join(terminal.cwd, file), branch);
  commitAll(terminal.cwd, `Work on ${branch}`);
  return terminal;
}

function squash(shop: string, branch: string): void {
  git(shop, "merge", "-q", "--squash", branch);
  git(shop, "commit", "-qm", `Squash ${branch}`);
}

test("removing a worktree names what would be lost, and asks again if that grows", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  const { id, cwd } = await berth.call("terminal.new", { name: "worker", cwd: shop, worktree: "coupon" });
  git(cwd, "commit", "--allow-empty", "-qm", "Begin on coupons");
  writeFileSync(join(cwd, "<img src=x>.txt"), "draft");
  writeFileSync(join(cwd, ".env"), "KEY=2\n");
  const page = await openPage(berth);
  await known(page, "coupon");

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
  await page.getByText("The branch coupon is kept, with its commits.").waitFor();
  expect(existsSync(cwd)).toBe(false);
  expect(await berth.call("terminal.list", {})).toEqual([]);
  expect(git(shop, "log", "-1", "--format=%s", "coupon")).toBe("Begin on coupons");
});

test("a worktree whose tab was closed can still be found and removed", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  await berth.start("shell", undefined, shop);
  await berth.cli("close", (await berth.call("terminal.new", { cwd: shop, worktree: "spare" })).id);
  const page = await openPage(berth);
  await known(page, "main");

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

test("a squashed worktree goes with one calm key, and its branch with it", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  berth.write("shop/.git/info/exclude", "node_modules\n");
  const { cwd } = await task(berth, shop, "coupon", "coupon.go");
  mkdirSync(join(cwd, "node_modules"));
  writeFileSync(join(cwd, "node_modules", "index.js"), "");
  squash(shop, "coupon");
  const page = await openPage(berth);
  await known(page, "coupon");

  await runCommand(page, "Remove this worktree…");
  await page.getByText("Merged into main. Nothing would be lost.").waitFor();
  expect(await page.getByRole("dialog").locator(".button-danger, .worktree-loss").count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await page.getByText("Removed the worktree and its branch, coupon.").waitFor();
  expect([existsSync(cwd), git(shop, "branch", "--list", "coupon")]).toEqual([false, ""]);
});

test("the list shows each standing, and removes all that is merged and has nothing to lose", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  const done = await task(berth, shop, "done", "done.go");
  const edited = await task(berth, shop, "edited", "edited.go");
  await task(berth, shop, "tax", "price.go");
  await task(berth, shop, "coupon", "price.go");
  await task(berth, shop, "late", "done.go");
  squash(shop, "done");
  squash(shop, "edited");
  writeFileSync(join(edited.cwd, "draft.txt"), "");
  const page = await openPage(berth);
  await known(page, "done");

  await runCommand(page, "Worktrees…");
  const row = (name: string) => page.getByRole("listitem").filter({ has: page.getByLabel(`Open a shell in ${name}`) });
  await expect.poll(() => row("done").textContent()).toContain("Merged");
  expect(await row("edited").textContent()).toContain("uncommitted changes");
  expect(await row("tax").textContent()).toMatch(/1 ahead, 2 behind main.*Clashes with coupon in price.go/);
  expect(await row("late").textContent()).toContain("Conflicts with main in done.go");
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByRole("button", { name: "Remove all merged" }).click();
  await page.getByText("Kept, as it has uncommitted files: draft.txt").waitFor();
  await expect.poll(() => row("done").count()).toBe(0);
  expect([existsSync(done.cwd), existsSync(edited.cwd)]).toEqual([false, true]);

  await page.getByLabel("Open a shell in edited").click();
  const inEdited = async () => (await berth.call("terminal.list", {})).filter(({ cwd }) => cwd === edited.cwd).length;
  await expect.poll(inEdited).toBe(2);
});

test("an untrusted teardown is said, and can be trusted from there", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  berth.write("shop/berth.toml", `teardown = 'touch "$BERTH_ROOT/torn"'`);
  commitAll(shop, "Tear down");
  await task(berth, shop, "coupon", "coupon.go");
  squash(shop, "coupon");
  const page = await openPage(berth);
  await known(page, "coupon");

  await runCommand(page, "Remove this worktree…");
  await page.getByRole("button", { name: "Remove all the same" }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole("dialog").getByRole("button", { name: "Review commands…" }).click();
  await page.getByRole("button", { name: "Trust", exact: true }).click();
  await page.getByRole("button", { name: "Remove worktree" }).click();
  await page.getByText("Removed the worktree and its branch").waitFor();
  expect(existsSync(join(shop, "torn"))).toBe(true);
});
