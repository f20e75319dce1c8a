import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openPage, runCommand, startBerth } from "./harness";
import { commitAll, idleAgent, makeShop } from "./repository";
import { added, box, button, comment, rowsOf, showScope } from "./review";

const twice = Array.from({ length: 30 }, (_, i) => (i === 4 || i === 22 ? "return nil\n" : `line ${i + 1}\n`)).join("");

/** A branch that has committed `twice`, and has since changed its fourth line. */
async function begin() {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  makeShop(berth);
  const { id, cwd: folder } = await berth.call("terminal.new", {
    cwd: `${berth.work}/shop`,
    agent: "claude",
    worktree: "task",
  });
  const write = (text: string) => writeFileSync(`${folder}/f.go`, text);
  write(twice);
  commitAll(folder, "Add f");
  write(twice.replace("line 4", "fourth"));
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  const edit = async (text: string) => {
    write(text);
    await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  };
  const texts = async () => (await berth.call("comment.list", { folder })).map(({ text }) => text);
  return { berth, id, folder, page, edit, texts };
}

test("a comment stays on its own line of two alike, and is outdated once that is gone", async () => {
  const { berth, page, edit } = await begin();
  await comment(page, "f.go", 23, "The second one.");

  // Of the two, only the first is in a hunk here.
  await showScope(page, "Uncommitted");
  await expect.poll(() => added(page)).toEqual(["fourth"]);
  expect(await box(page, "f.go:23").inputValue()).toBe("The second one.");
  await showScope(page, "All changes");
  await box(page, "f.go:23").waitFor();

  // Eighteen lines bring the first to where the second was.
  const moved = "new\n".repeat(18) + twice;
  await rowsOf(page, "f.go").getByRole("button", { expanded: true }).click();
  await edit(moved);
  await box(page, "f.go:41").waitFor();
  expect(await page.locator(".review-quote").textContent()).toBe("f.go:41return nil");
  await button(page, "Send to agent").click();
  await expect
    .poll(async () => (await berth.call("message.list", {}))[0]?.text)
    .toContain("f.go:41\n> return nil\nThe second one.");

  await edit(moved.replace("line 22\nreturn nil", "line 22\nreturn err"));
  await expect.poll(() => page.locator(".review-quote").textContent()).toMatch(/^outdated.*return nil$/);
});

test("a comment keeps its width below the quote of a long line", async () => {
  const { page, edit } = await begin();
  await edit(twice.replace("line 4\n", `${"long ".repeat(40)}\n`));
  await expect.poll(async () => (await added(page)).join()).toContain("long long");
  await comment(page, "f.go", 4, "Shorten this.");
  const field = page.locator(".review-text");
  const before = await field.boundingBox();

  await edit(twice);
  await page.locator(".review-quote").waitFor();
  expect((await field.boundingBox())?.width).toBe(before?.width);
});

test("a comment is kept through another pane, a reload, a host that is away, and a quit", async () => {
  const { berth, id, page, texts } = await begin();
  await comment(page, "f.go", 5, "One");
  await runCommand(page, "Split right");
  await page.locator(`[data-pane]:not([data-pane="${id}"]):focus-within`).waitFor();
  expect(await box(page, "f.go:5").inputValue()).toBe("One");

  // What has not reached the host when the page goes is sent by the next page.
  await page.route("**/comment.change", (route) => route.abort());
  await box(page, "f.go:5").pressSequentially(" two");
  await page.reload();
  await page.unroute("**/comment.change");
  await expect.poll(texts).toEqual(["One two"]);

  await button(page, "Changes").click();
  await box(page, "f.go:5").click();
  const restart = berth.cli("host", "restart");
  await page.keyboard.type(" three four five six", { delay: 40 });
  await restart;
  await expect.poll(texts).toEqual(["One two three four five six"]);

  await page.context().close();
  const next = await openPage(berth);
  await next.keyboard.press("Control+Shift+G");
  expect(await box(next, "f.go:5").inputValue()).toBe("One two three four five six");
});

test("a comment on a file that is not listed shows, an empty one goes, and one too long says so", async () => {
  const { page, edit, texts } = await begin();
  await comment(page, "f.go", 1, "");
  await comment(page, "f.go", 2, "Kept");
  await expect.poll(texts).toEqual(["Kept"]);

  await box(page, "f.go:2").fill("x".repeat(17_000));
  await page.getByRole("alert").getByText("over the limit of 16 KiB").waitFor();
  await box(page, "f.go:2").fill("Shorter");
  await expect.poll(texts).toEqual(["Shorter"]);

  await edit(twice);
  await showScope(page, "Uncommitted");
  await page.getByText("Comments on other files").waitFor();
  expect(await box(page, "f.go:2").inputValue()).toBe("Shorter");
});
