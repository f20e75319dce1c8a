import { chmodSync, renameSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { focused, openPage, painted, runCommand, seriousViolations, startBerth, tab } from "./harness";
import { cart, commitAll, git, idleAgent, makeShop } from "./repository";
import { added, box, button, comment, headings, rowsOf, showScope } from "./review";

const edited = cart.replace("sum += price", "sum += max(price, 0) // <b>refunds</b>");

test("a tab's branch and changed lines follow what its shell does", async () => {
  const berth = await startBerth();
  makeShop(berth);
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await expect.poll(() => painted(page, id)).toContain("$");
  await page.keyboard.press("Control+Shift+G");
  await page.getByText("is not in a git repository").waitFor();
  await page.keyboard.press("Escape");

  await page.keyboard.type("cd shop; git switch -qc '<i>x</i>'; seq 3 > new.txt\n");
  await expect.poll(() => tab(page, id).locator(".branch").allTextContents()).toEqual(["<i>x</i>+3"]);
  berth.write("shop/cart/cart.go", edited);
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await expect.poll(() => tab(page, id).locator(".branch").textContent()).toBe("<i>x</i>+4−1");
  expect((await berth.show(id)).budgets.view.used).toBe(0);
});

test.each(["dark", "light"] as const)("a review goes to the agent as one message (%s)", async (colorScheme) => {
  const berth = await startBerth({ scripts: { claude: idleAgent } });
  const shop = makeShop(berth);
  berth.write("shop/cart/cart.go", edited);
  berth.write("shop/coupon.ts", `export const code: string = "SPRING";\n`);
  const { id } = await berth.call("terminal.new", { cwd: shop, agent: "claude" });
  const page = await openPage(berth, { colorScheme });

  await page.keyboard.press("Control+Shift+G");
  await expect.poll(() => added(page)).toContain("\t\tsum += max(price, 0) // <b>refunds</b>");
  await expect.poll(() => rowsOf(page, "coupon.ts").locator(".keyword").allTextContents()).toEqual(["export", "const"]);

  // Past the heading, the hidden lines, three of context and the removed one.
  for (let i = 0; i < 7; i++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Reject a negative price.");
  await page.keyboard.press("Escape");
  await comment(page, "coupon.ts", 1, "Read it from the settings.");
  expect(await seriousViolations(page)).toEqual([]);

  // The agent goes on editing, and the page is reloaded: the comments stay, on their lines.
  berth.write("shop/cart/cart.go", `// Package shop sells.\n${edited}`);
  await page.reload();
  await button(page, "Changes").click();
  await box(page, "cart/cart.go:13").waitFor();
  if (colorScheme === "dark") await button(page, "Send to agent").click();
  else await runCommand(page, "Send review comments");
  await button(page, "2 comments sent").waitFor();
  expect(await focused(page)).toBe(id);
  expect(await berth.call("message.list", {})).toMatchObject([
    {
      from: "",
      to: id,
      text: `Please address these review comments on your changes.

cart/cart.go:13
> sum += max(price, 0) // <b>refunds</b>
Reject a negative price.

coupon.ts:1
> export const code: string = "SPRING";
Read it from the settings.`,
    },
  ]);

  await button(page, "Resolve the comment on coupon.ts:1").click();
  await expect.poll(() => berth.call("comment.list", { folder: shop })).toMatchObject([{ line: 13, sent: true }]);
  await button(page, "Resolve all").click();
  await expect.poll(() => berth.call("comment.list", { folder: shop })).toEqual([]);
});

test("each file is said as it is", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  for (const name of ["run.sh", "local.cfg", "secret.txt"]) berth.write(`shop/${name}`, `${name}\n`);
  berth.write("shop/.gitattributes", "secret.txt filter=upper\n");
  commitAll(shop, "More");
  renameSync(`${shop}/cart/cart.go`, `${shop}/cart/basket.go`);
  chmodSync(`${shop}/run.sh`, 0o755);
  git(shop, "rm", "-q", "--cached", "local.cfg");
  git(shop, "config", "filter.upper.clean", "tr a-z A-Z");
  berth.write("shop/secret.txt", "hush\n");
  writeFileSync(Buffer.from(`${shop}/caf\xe9.txt`, "latin1"), "espresso\n");
  berth.write("shop/logo.png", new Uint8Array(2000));
  berth.write("shop/dump.sql", "insert;\n".repeat(400_000));
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth);
  const said = async (path: string) => (await rowsOf(page, path).allTextContents()).join(" ");

  await page.keyboard.press("Control+Shift+G");
  await expect.poll(() => added(page)).toEqual(["espresso"]);
  expect(await page.locator(".review-head").first().textContent()).toMatch(/caf\\xe9\.txt.*not UTF-8/);
  expect(await said("cart/basket.go")).toMatch(/renamed.*Was cart\/cart.go/);
  expect(await said("run.sh")).toContain("made executable");
  expect(await said("local.cfg")).toContain("no longer tracked");
  expect(await said("logo.png")).toContain("Binary file (2 kB)");
  expect(await said("dump.sql")).toContain("Too large to show (3.2 MB)");
  expect(await said("secret.txt")).toContain("a git filter that you have not trusted");

  await button(page, "Trust…").click();
  await page.getByRole("dialog").getByText("tr a-z A-Z").waitFor();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Trust/ })
    .click();
  await expect.poll(() => added(page)).toEqual(["espresso", "HUSH"]);
});

test("viewed files fold until they change, and a review goes on from where it ended", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  for (const name of ["a", "b", "c"]) berth.write(`shop/${name}.txt`, `${name}\n`);
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+G");
  await expect.poll(() => added(page)).toEqual(["a", "b", "c"]);

  for (const key of ["v", "n", "v"]) await page.keyboard.press(key);
  await page.getByText("2 of 3 files viewed").waitFor();
  expect(await added(page)).toEqual(["b"]);
  await expect.poll(async () => (await berth.call("changes.list", { folder: shop })).files[2]?.viewed).toBe(true);
  berth.write("shop/a.txt", "a2\n");
  await page.reload();
  await button(page, "Changes").click();
  await expect.poll(() => added(page)).toEqual(["a2", "b"]);

  await button(page, "Mark as reviewed").click();
  await page.getByText("Nothing new").waitFor();
  berth.write("shop/b.txt", "b\nmore\n");
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await expect.poll(() => added(page)).toEqual(["more"]);
  await showScope(page, "All changes");
  await expect.poll(() => headings(page)).toEqual(["a.txt", "b.txt", "c.txt"]);
});

test("side by side takes the stage, and is remembered by the host", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  berth.write("shop/cart/cart.go", edited);
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth);
  const changed = (page: Page) => page.locator(".screen .diff-row:has(.diff-delete) .diff-code").allTextContents();
  const both = ["\t\tsum += price", "\t\tsum += max(price, 0) // <b>refunds</b>"];
  await page.keyboard.press("Control+Shift+G");
  await button(page, "Side by side").click();
  await expect.poll(() => changed(page)).toEqual(both);
  await button(page, "Show 8 lines").click();
  await expect.poll(() => page.locator(".diff-code").first().textContent()).toBe("package shop");
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, "Show beside the terminal").click();
  await page.locator(".panel .review-rows:focus").waitFor();

  const other = await openPage(berth);
  await runCommand(other, "Review in the whole window");
  await expect.poll(() => changed(other)).toEqual(both);
  await other.locator(".screen .review-rows:focus").waitFor();
});

test("of 1,000 files only those near are fetched and drawn, and the view holds while they change", async () => {
  const berth = await startBerth();
  const shop = makeShop(berth);
  const lines = (name: string, count: number) => Array.from({ length: count }, (_, i) => `${name} ${i + 1}\n`).join("");
  for (let i = 1000; i < 2000; i++) berth.write(`shop/many/${i}.txt`, lines(`${i}`, 60));
  await berth.start("shell", undefined, shop);
  const page = await openPage(berth);
  let fetched = 0;
  page.on("request", (request) => (fetched += Number(request.url().endsWith("changes.diff"))));
  const edit = async (total: string) => {
    await page.evaluate(() => window.dispatchEvent(new Event("focus")));
    await page.locator(".review-total").getByText(total).waitFor();
  };
  await page.keyboard.press("Control+Shift+G");
  await expect.poll(() => added(page)).toContain("1000 1");

  await page.keyboard.press("/");
  await page.keyboard.type("1500");
  await expect.poll(() => headings(page)).toEqual(["many/1500.txt"]);
  for (const key of ["Escape", "Escape", "End"]) await page.keyboard.press(key);
  await expect.poll(() => headings(page)).toContain("many/1999.txt");
  await button(page, "List of files").click();
  for (const key of ["p", "p"]) await page.locator(".review-rows").press(key);
  await expect.poll(() => added(page)).toContain("1997 1");
  await page.locator(".review-rows").evaluate((list) => (list.scrollTop += 400));
  const line = page.getByText("1997 30", { exact: true });
  const top = (await line.boundingBox())?.y;

  berth.write("shop/first.txt", lines("first", 500));
  berth.write("shop/many/1997.txt", lines("above", 25) + lines("1997", 60));
  await edit("1,001 files");
  expect((await line.boundingBox())?.y).toBe(top);

  await comment(page, "many/1997.txt", 55, "Half a tho");
  const boxTop = (await box(page, "many/1997.txt:55").boundingBox())?.y;
  berth.write("shop/second.txt", "2\n");
  berth.write("shop/many/1997.txt", lines("above", 25) + lines("1997", 60).replace("1997 28\n", lines("between", 9)));
  await edit("1,002 files");
  await page.keyboard.type("ught");
  expect(await box(page, "many/1997.txt:63").inputValue()).toBe("Half a thought");
  expect((await box(page, "many/1997.txt:63").boundingBox())?.y).toBe(boxTop);

  expect(fetched).toBeLessThan(40);
  expect(await page.locator(".review *").count()).toBeLessThan(2000);
});
