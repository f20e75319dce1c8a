import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { focused, openPage, runCommand, seriousViolations, tab, type BerthOptions } from "./harness";
import { commitAll, git } from "./repository";
import { startShop } from "./tasks";

async function openBar(page: Page, id: string) {
  await tab(page, id).locator(".standing").waitFor();
  await tab(page, id).locator(".row-button").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Land this worktree…" }).click();
  const bar = page.getByRole("region", { name: "Landing" });
  return { bar, button: (name: string) => bar.getByRole("button", { name, exact: true }) };
}

test("one button commits, updates, checks, merges and cleans up, and a double click takes one step", async () => {
  const { berth, shop, agent } = await startShop(`check = "until [ -e ~/go ]; do sleep .05; done"\n`);
  const { id, cwd } = await agent("coupon");
  writeFileSync(join(cwd, "coupon.txt"), "10%\n");
  berth.write("shop/tax.txt", "7%\n");
  commitAll(shop, "Tax");
  const page = await openPage(berth);
  const before = await openBar(page, id);

  await before.bar.getByLabel("Commit message").fill("Add a <b>coupon</b>");
  await expect.poll(() => berth.cli("layout", "get")).toContain("Add a ");
  await page.reload();
  const { bar, button } = await openBar(page, id);
  await expect.poll(() => bar.getByLabel("Commit message").inputValue()).toBe("Add a <b>coupon</b>");
  expect(await seriousViolations(page)).toEqual([]);
  await button("Commit").dblclick({ delay: 150 });
  await button("Update from main").waitFor();
  expect(git(cwd, "log", "--format=%s")).toBe("Add a <b>coupon</b>\nBegin");

  await button("Update from main").click();
  await button("Run the check").click();
  await page.getByRole("dialog").getByText("until [ -e ~/go ]").waitFor();
  await page.getByRole("button", { name: /^Trust/ }).click();
  await bar.getByRole("button", { name: "Show its terminal" }).waitFor();
  berth.write("go", "");
  await bar.getByText("Check passed").waitFor();
  await button("Merge into main").click();
  await button("Clean up…").waitFor();
  expect(berth.file("shop/coupon.txt")).toBe("10%\n");

  await button("Clean up…").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Remove/ })
    .click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(existsSync(cwd)).toBe(false);
});

test("a conflict and a failed check are shown, and handed to the agent in one click", async () => {
  const check = "echo '<i>2 tests fail</i>'; exit 3";
  const { berth, shop, agent } = await startShop(`check = "${check}"\n`);
  await berth.call("project.trust", { folder: shop, texts: [check] });
  const [clashing, failing] = [await agent("clashing"), await agent("failing")];
  writeFileSync(join(clashing.cwd, "price.txt"), "1\n");
  writeFileSync(join(failing.cwd, "other.txt"), "1\n");
  berth.write("shop/price.txt", "2\n");
  commitAll(shop, "Price");
  const base = git(shop, "rev-parse", "main");
  berth.write("typed", "");
  const page = await openPage(berth, { colorScheme: "light", viewport: { width: 800, height: 560 } });

  const { bar, button } = await openBar(page, clashing.id);
  await button("Other ways to land").click();
  await page.keyboard.press("Escape");
  await button("Other ways to land").press("Enter");
  await page.getByRole("menuitem", { name: "Commit, update, check and squash into main" }).click();
  await bar.getByRole("list", { name: "Files" }).getByText("price.txt").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await button("Hand to claude").dblclick();
  await expect.poll(() => focused(page)).toBe(clashing.id);
  await expect.poll(() => berth.file("typed")).toContain("price.txt");
  expect(await berth.call("queue.list", { terminal: clashing.id })).toEqual([]);

  await berth.start("shell", undefined, failing.cwd);
  await openBar(page, failing.id);
  await button("Other ways to land").click();
  await page.getByRole("menuitem", { name: /merge into main/ }).click();
  await bar.getByLabel("Output").getByText("<i>2 tests fail</i>").waitFor();
  await berth.cli("close", failing.id);
  await berth.cli("history", "forget", failing.id);
  await button("Start Claude Code on it").click();
  await expect
    .poll(async () => (await berth.call("terminal.list", {})).filter(({ agent }) => agent).map(({ cwd }) => cwd))
    .toEqual([clashing.cwd, failing.cwd]);
  expect(git(shop, "rev-parse", "main")).toBe(base);
});

test("a squash from the menu asks for its message, and holds through a failure that is handed over twice", async () => {
  const check = "[ -e ~/mended ]";
  const { berth, shop, agent } = await startShop(`check = "${check}"\n`);
  await berth.call("project.trust", { folder: shop, texts: [check] });
  const { id, cwd } = await agent("coupon");
  for (const name of ["one", "two"]) {
    writeFileSync(join(cwd, name), name);
    commitAll(cwd, name);
  }
  berth.write("typed", "");
  const page = await openPage(berth);
  await tab(page, id).locator(".standing").waitFor();
  await page.keyboard.press("Control+Shift+G");
  const bar = page.getByRole("region", { name: "Landing" });
  await bar.getByRole("button", { name: "Other ways to land" }).click();
  await page.getByRole("menuitem", { name: "Check and squash into main…" }).click();
  await bar.locator("textarea:focus").waitFor();
  await page.keyboard.type("Add coupons");
  await page.keyboard.press("Control+Enter");

  for (const times of [1, 2]) {
    await bar.getByRole("button", { name: "Hand to claude" }).click();
    await expect.poll(() => berth.file("typed").split("check failed").length - 1).toBe(times);
    await berth.cli("state", "working", "--from", id);
    await berth.cli("state", "done", "--from", id);
  }
  berth.write("mended", "");
  await bar.getByRole("button", { name: "Check and squash into main" }).click();
  const toast = page.getByText("Landed coupon on main.");
  await toast.waitFor();
  expect(git(shop, "log", "--format=%s", "main")).toBe("Add coupons\nBegin");
  const [above, below] = [await toast.boundingBox(), await bar.boundingBox()];
  expect(above!.y + above!.height).toBeLessThan(below!.y);
});

/** A shop with a remote, and a worktree that has a new file. */
async function startWithRemote(options: BerthOptions) {
  const { berth, shop } = await startShop("", options);
  const origin = join(berth.work, "origin.git");
  git(berth.work, "clone", "-q", "--bare", shop, origin);
  git(shop, "remote", "add", "origin", origin);
  const { id, cwd } = await berth.call("terminal.new", { cwd: shop, worktree: "coupon", command: ["cat"] });
  writeFileSync(join(cwd, "coupon.txt"), "10%\n");
  const page = await openPage(berth);
  await tab(page, id).locator(".standing").waitFor();
  await runCommand(page, "Land this worktree…");
  await page.getByRole("button", { name: "Other ways to land" }).click();
  return { berth, page, id, origin };
}

test("without gh the bar says so, and offers the push", async () => {
  // Every program but gh, and a shell that reads no profile, which would put it back.
  const bin = mkdtempSync(join(tmpdir(), "berth-no-gh-"));
  onTestFinished(() => rmSync(bin, { recursive: true }));
  for (const name of readdirSync("/usr/bin")) if (name !== "gh") symlinkSync(`/usr/bin/${name}`, join(bin, name));
  writeFileSync(join(bin, "plain"), '#!/bin/sh\nexec /bin/bash --noprofile "$@"\n', { mode: 0o755 });
  const { page, origin } = await startWithRemote({ env: { PATH: bin, SHELL: join(bin, "plain") } });

  await page.getByText("which is not installed").waitFor();
  expect(await page.getByRole("menuitem", { name: /pull request/ }).count()).toBe(0);
  await page.getByRole("menuitem", { name: "Commit and push to origin" }).click();
  await page.getByText("Pushed coupon to origin.").waitFor();
  expect(git(origin, "show", "coupon:coupon.txt")).toBe("10%");
});

test("a pull request is opened, and its tab shows it with its checks", async () => {
  const url = "http://127.0.0.1:1/shop/pull/7";
  const checks = [{ __typename: "CheckRun", name: "lint", status: "COMPLETED", conclusion: "FAILURE" }];
  const pulls = JSON.stringify([
    { number: 7, url, title: "Coupon", state: "OPEN", headRefOid: "HEAD", statusCheckRollup: checks },
  ]);
  const gh = `case "$2" in
    create) cat > "$HOME/opened"; echo ${url};;
    list) if [ -e "$HOME/opened" ]; then echo '${pulls}' | sed "s/HEAD/$(git rev-parse HEAD)/"; else echo '[]'; fi;;
  esac`;
  const { page, id, origin } = await startWithRemote({ scripts: { gh } });

  await page.getByRole("menuitem", { name: "Commit and open a pull request" }).click();
  await page.getByText("Checks failed on pull request #7: lint.").waitFor();
  await page.getByRole("button", { name: "Start Claude Code on it" }).waitFor();
  expect(git(origin, "show", "coupon:coupon.txt")).toBe("10%");
  await page.getByRole("button", { name: "Close", exact: true }).click();
  await page.evaluate("void (window.open = (address) => (window.opened = address))");
  await tab(page, id).getByRole("link", { name: "Pull request #7, open, checks failed" }).click();
  expect(await page.evaluate("window.opened")).toBe(url);
  expect(await seriousViolations(page)).toEqual([]);
});
