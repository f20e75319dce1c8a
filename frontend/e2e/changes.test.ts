import { expect, test } from "vitest";
import { focused, openPage, painted, runCommand, seriousViolations, startBerth, tab } from "./harness";
import { cart, idleAgent, makeShop } from "./repository";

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
  berth.write("shop/logo.png", new Uint8Array(2000));
  berth.write("shop/dump.sql", "insert;\n".repeat(400_000));
  const { id } = await berth.call("terminal.new", { cwd: shop, agent: "claude" });
  const page = await openPage(berth, { colorScheme });
  const file = (path: string) => page.locator(`[data-file="${path}"]`);

  await page.keyboard.press("Control+Shift+G");
  await expect
    .poll(() => file("cart/cart.go").locator(".diff-code-insert").allTextContents())
    .toEqual(["\t\tsum += max(price, 0) // <b>refunds</b>"]);
  await expect.poll(() => file("coupon.ts").locator(".keyword").allTextContents()).toEqual(["export", "const"]);
  expect(await file("logo.png").textContent()).toContain("Binary file (2 kB)");
  expect(await file("dump.sql").textContent()).toContain("Too large to show (3.2 MB)");

  for (const key of ["Tab", "Tab", "Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Reject a negative price.");
  await page.keyboard.press("Escape");
  await file("coupon.ts").locator(".diff-gutter").first().click();
  await page.keyboard.type("Read it from the settings.");
  expect(await seriousViolations(page)).toEqual([]);

  // The agent goes on editing, and the page is reloaded: the comments stay, on their lines.
  berth.write("shop/cart/cart.go", `// Package shop sells.\n${edited}`);
  await page.reload();
  await page.getByRole("button", { name: "Changes" }).click();
  await page.getByRole("textbox", { name: "Comment on cart/cart.go:13" }).waitFor();
  if (colorScheme === "dark") await page.getByRole("button", { name: "Send to agent" }).click();
  else await runCommand(page, "Send review comments");
  await expect.poll(() => page.locator(".review-comment").count()).toBe(0);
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
});
