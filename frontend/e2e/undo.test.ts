import { existsSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { openPage, runCommand, seriousViolations, startBerth } from "./harness";
import { commitAll, makeShop, takeTurn } from "./repository";
import { added, button, headings, showScope } from "./review";

async function begin() {
  const berth = await startBerth();
  const shop = makeShop(berth);
  const id = await berth.start("worker", undefined, shop);
  const turn = (prompt: string, command: string) => takeTurn(berth, id, prompt, command);
  return { berth, shop, turn, has: (path: string) => existsSync(`${shop}/${path}`) };
}

test("any turn is found by its prompt, undone, and restored", async () => {
  const { berth, turn, has } = await begin();
  await turn("Add apples", "echo apples > a.txt");
  await turn("Add bananas", "echo bananas > b.txt");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await showScope(page, "Last turn");
  await expect.poll(() => added(page)).toEqual(["bananas"]);
  await turn("Add cherries", "echo cherries > c.txt");
  await expect.poll(() => added(page)).toEqual(["cherries"]);

  await showScope(page, "apples");
  await expect.poll(() => added(page)).toEqual(["apples"]);
  await button(page, "Undo turn").dblclick();
  await button(page, "Restore turn").waitFor();
  expect([has("a.txt"), has("b.txt")]).toEqual([false, true]);
  await page.locator(".toast").getByRole("button", { name: "Restore" }).click();
  await expect.poll(() => has("a.txt")).toBe(true);

  await runCommand(page, "Undo last turn");
  await expect.poll(() => has("c.txt")).toBe(false);
  await button(page, "Restore what was undone or discarded").click();
  await page.getByRole("option", { name: "Add cherries" }).click();
  await expect.poll(() => has("c.txt")).toBe(true);
});

test("a turn's card leads to its diff and undoes it, and a conflict changes nothing", async () => {
  const { berth, turn, has } = await begin();
  const first = await turn("Write it", "echo one > a.txt; echo other > b.txt");
  const second = await turn("Rewrite it", "echo two > a.txt");
  const outside = await takeTurn(berth, await berth.start("elsewhere"), "No repository", "true");
  const page = await openPage(berth);
  const card = ({ id }: { id: string }) => page.locator(`[data-turn="${id}"]`);
  await runCommand(page, "Activity");
  await card(outside).getByText("No checkpoint").waitFor();
  await card(first).getByRole("button", { name: "2 files changed" }).click();
  await expect.poll(() => added(page)).toEqual(["one", "other"]);
  expect(await seriousViolations(page)).toEqual([]);

  await card(first).getByRole("button", { name: "Undo" }).click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe("a.txt");
  expect([berth.file("shop/a.txt"), has("b.txt")]).toEqual(["two\n", true]);
  await button(page, "OK").click();
  await card(second).getByRole("button", { name: "Undo" }).click();
  await card(second).getByText("undone").waitFor();
  expect(berth.file("shop/a.txt")).toBe("one\n");
});

test("a turn says that it shared its folder, and what its checkpoint left out", async () => {
  const { berth, shop, turn } = await begin();
  const other = await berth.start("other", undefined, shop);
  await berth.cli("send", other, "--enter", "berth state working --text Meanwhile");
  await expect.poll(async () => (await berth.show(other)).state).toBe("working");
  await turn("Dump it", "echo a > a.txt; truncate -s 500M dump.bin");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await showScope(page, "Dump it");
  await page.getByText("this diff is the folder's").waitFor();
  await page.getByText("dump.bin (too large)").waitFor();
});

test("the hunk that is discarded is the one that was pointed at, with context open too", async () => {
  const { berth, shop } = await begin();
  const before = Array.from({ length: 60 }, (_, i) => `line ${i + 1}.\n`).join("");
  berth.write("shop/f.txt", before);
  commitAll(shop, "Add f");
  const change = (...lines: number[]) => lines.reduce((text, n) => text.replace(`line ${n}.`, `new ${n}`), before);
  berth.write("shop/f.txt", change(2, 12, 50));
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await button(page, "Show 3 lines").click();
  await page.getByText("line 7.").waitFor();
  await button(page, "Discard hunk 2 of f.txt").dblclick();
  await expect.poll(() => added(page)).toEqual(["new 2", "new 50"]);
  expect(berth.file("shop/f.txt")).toBe(change(2, 50));

  await button(page, "Discard the changes to f.txt").click();
  await page.getByText("Nothing has changed").waitFor();
  await page.locator(".toast").getByRole("button", { name: "Restore" }).click();
  await expect.poll(() => added(page)).toEqual(["new 2", "new 50"]);
});

test("a file that no checkpoint can hold is named before it is deleted", async () => {
  const { berth, has } = await begin();
  truncateSync(berth.write("shop/dump.bin", ""), 500e6);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await expect.poll(() => headings(page)).toEqual(["dump.bin"]);
  await button(page, "Discard the changes to dump.bin").click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe("dump.bin");
  await button(page, "Cancel").click();
  expect(has("dump.bin")).toBe(true);
  await button(page, "Discard the changes to dump.bin").click();
  await button(page, "Discard anyway").click();
  await expect.poll(() => has("dump.bin")).toBe(false);
});

test("a turn without a checkpoint says why, and offers no undo", async () => {
  const berth = await startBerth();
  berth.write("shop/notes.txt", "");
  const id = await berth.start("worker", undefined, `${berth.work}/shop`);
  await takeTurn(berth, id, "Before git", "echo a > a.txt");
  makeShop(berth);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await showScope(page, "Before git");
  await page.getByText("It was not in a git repository").waitFor();
  expect(await button(page, "Undo turn").count()).toBe(0);
});
