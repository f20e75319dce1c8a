import { expect, test } from "vitest";
import { openPage, painted, seriousViolations, startBerth } from "./harness";

test("search finds lines in every terminal's scrollback and jumps to one", async () => {
  const berth = await startBerth();
  const shown = await berth.start("shown", "echo '🚀 a <b>needle</b>'; echo end; cat");
  // The long lines wrap anew when the tab is first shown, which moves every row below them.
  const hidden = await berth.start("hidden", "printf '%0130d\\n' $(seq 400); echo NEEDLE 42; seq 3000; echo end; cat");
  for (const id of [shown, hidden]) await berth.cli("wait", id, "--text", "end");
  const page = await openPage(berth, { viewport: { width: 1700, height: 800 } });
  await page.keyboard.press("Control+Shift+S");
  const status = () => page.getByRole("dialog").getByRole("status").textContent();
  const marks = () => page.locator("[role=option] mark").allTextContents();
  await page.getByRole("combobox").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await page.keyboard.type("needle");
  await expect.poll(marks).toEqual(["needle", "NEEDLE"]);
  expect(await status()).toBe("2 lines in 2 terminals");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`[data-theme=${colorScheme}]`).waitFor();
    expect(await seriousViolations(page)).toEqual([]);
  }
  await page.keyboard.press("Alt+C");
  await expect.poll(marks).toEqual(["needle"]);
  await page.keyboard.press("Alt+C");
  await page.keyboard.press("Alt+R");
  await page.keyboard.type(".(");
  await expect.poll(status).toContain("missing closing )");
  await page.keyboard.type("\\d+|/b)");
  await expect.poll(marks).toEqual(["needle</b", "NEEDLE 42"]);

  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect.poll(() => painted(page, hidden)).toContain("NEEDLE 42");
  expect((await berth.show(hidden)).budgets.view.used).toBe(0);
});
