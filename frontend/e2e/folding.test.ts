import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { focused, listed, openPage, runCommand, select, seriousViolations, tab } from "./harness";
import { commitAll } from "./repository";
import { startShop } from "./tasks";

test("a worktree's terminals fold into one row, which hides nobody who waits", async () => {
  const { berth, shop, agent } = await startShop();
  const { id: lead, cwd } = await agent("coupon");
  const main = await berth.start("main", undefined, shop);
  const shell = await berth.start("shell", undefined, join(cwd, "cart"));
  const second = await berth.start("second", "cat", cwd);
  const page = await openPage(berth);
  await expect.poll(() => listed(page)).toEqual([lead, main]);
  const fold = page.getByRole("button", { name: /more in this worktree/ });

  await berth.cli("state", "working", "--from", second);
  await expect.poll(() => fold.textContent()).toBe("2 more in this worktree, second: working");
  await berth.cli("state", "waiting", "--from", second);
  await expect.poll(() => listed(page)).toEqual([lead, second, main]);
  await berth.cli("state", "working", "--from", second);
  await expect.poll(() => listed(page)).toEqual([lead, main]);

  await page.keyboard.press("Control+2");
  await expect.poll(() => focused(page)).toBe(main);
  await page.keyboard.press("Control+PageUp");
  await expect.poll(() => focused(page)).toBe(second);
  expect(await listed(page)).toEqual([lead, second, main]);
  await select(page, lead);
  await runCommand(page, "Move tab down");
  await expect.poll(() => listed(page)).toEqual([main, lead]);

  await tab(page, lead).locator(".row-button").press("ArrowRight");
  await expect.poll(() => listed(page)).toEqual([main, lead, shell, second]);
  expect(await seriousViolations(page)).toEqual([]);
  await expect.poll(() => berth.cli("layout", "get")).toContain("unfolded");
  await page.reload();
  await expect.poll(() => listed(page)).toEqual([main, lead, shell, second]);
  await fold.click();
  await expect.poll(() => listed(page)).toEqual([main, lead]);

  await page.getByLabel("Filter terminals").fill("second");
  await expect.poll(() => listed(page)).toEqual([second]);
  await page.keyboard.press("Escape");
  await berth.cli("close", lead);
  await expect.poll(() => listed(page)).toEqual([main, second]);
  await expect.poll(() => focused(page)).toBe(second);
});

test("a row tells its worktree's standing, and stays where it was before git answered", async () => {
  // Until the gate is there, git makes the host wait for every status.
  const git = `case "$*" in *status*|*diff*|*write-tree*) while [ -e "$HOME/gate" ]; do sleep .05; done;; esac; exec /usr/bin/git "$@"`;
  const { berth, shop, agent } = await startShop("", { scripts: { git } });
  const [one, two] = [await agent("one"), await agent("two")];
  await berth.start("shell", undefined, one.cwd);
  const last = await berth.start("last", "cat");
  for (const folder of [one.cwd, two.cwd, shop]) writeFileSync(join(folder, "price.txt"), `${folder}\n`);
  commitAll(one.cwd, "Price");
  commitAll(shop, "Another price");
  const gate = berth.write("gate", "");
  const page = await openPage(berth);
  await expect.poll(() => listed(page)).toEqual([one.id, two.id, last]);
  await tab(page, two.id).getByText("Ready in two").waitFor();
  const before = await tab(page, last).boundingBox();
  expect(await page.locator(".standing").count()).toBe(0);

  rmSync(gate);
  const standing = (id: string) => tab(page, id).locator(".standing").getAttribute("aria-label");
  await expect.poll(() => standing(two.id)).toMatch(/^1 behind, uncommitted changes, conflicts with its base/);
  await expect
    .poll(() => standing(one.id))
    .toBe("1 commit ahead, 1 behind, conflicts with its base, clashes with 1 other worktree");
  expect(await tab(page, last).boundingBox()).toEqual(before);

  await tab(page, one.id).hover();
  await expect.poll(() => page.locator(".tab-card").textContent()).toContain("with main, in price.txt");
  expect(await page.locator(".tab-card").textContent()).toContain("with two, in price.txt");
});
