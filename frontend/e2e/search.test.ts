import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { expectAccessibleInBothThemes, openPage, painted, seriousViolations, shows, startBerth } from "./harness";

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
  await expectAccessibleInBothThemes(page);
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

test("among 45 terminals, all the matches of one can be reached", async () => {
  const berth = await startBerth();
  for (let i = 0; i < 44; i++) await berth.start(`quiet ${i}`, "cat");
  const busy = await berth.start("busy", "seq -f 'needle %g' 120; seq 200; echo end; cat");
  await berth.cli("wait", busy, "--text", "end");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+S");
  await page.keyboard.type("needle");
  for (const listed of [7, 107]) {
    await page.getByText(`The newest ${listed} lines in 1 terminal`).waitFor();
    await page.getByText("Older matches").click();
  }
  await expect.poll(() => page.getByRole("option").count()).toBe(120);
  await page.getByRole("option").last().click();
  await expect.poll(() => painted(page, busy)).toMatch(/^needle 1$/m);
});

test("Enter straight after a new query takes its hit, and never the old query's", async () => {
  const berth = await startBerth();
  const ids = [await berth.start("a", "echo apple; cat"), await berth.start("b", "echo banana; cat")] as const;
  await berth.cli("wait", ids[0], "--text", "apple");
  await berth.cli("wait", ids[1], "--text", "banana");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+S");
  await page.keyboard.type("apple");
  await page.getByRole("option").waitFor();
  await page.route("**/v1/terminal.search", (route) => void setTimeout(() => void route.fallback(), 500));
  await page.keyboard.press("Control+A");
  await page.keyboard.type("banana\ntyped");
  await expect.poll(() => berth.read(ids[1])).toContain("typed");
  expect((await berth.read(ids[0])).trim()).toBe("apple");
});

test("a closed terminal is found, read, reopened and forgotten", async () => {
  const berth = await startBerth();
  await berth.start("home", "cat");
  const gone = dirname(berth.write("gone/file", ""));
  const old = await berth.start("old", "seq 1500; echo 'the <needle>'; seq 1500; echo end; cat", gone);
  const other = await berth.start("other", "cat");
  await berth.cli("wait", old, "--text", "end");
  await berth.cli("state", "working", "--from", other, "--text", "Look");
  await berth.cli("state", "done", "--from", other, "--text", "No needle here", "--outcome", "ok");
  for (const id of [old, other]) await berth.cli("close", id);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+S");
  await page.keyboard.type("needle");
  await page.keyboard.press("Alt+H");
  await expect
    .poll(() => page.locator(".history-match").allTextContents())
    .toEqual(["turnNo needle here", "1501the <needle>"]);
  expect(await seriousViolations(page)).toEqual([]);

  await page.locator(".history-match").first().click();
  await page.getByRole("article").getByText("Look").waitFor();
  await page.getByRole("button", { name: "Forget" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await expect.poll(() => page.locator(".history-match").count()).toBe(1);

  await page.locator(".history-match").click();
  await expect.poll(async () => (await page.locator(".reader-marked").boundingBox())?.y).toBeLessThan(760);
  expect(await seriousViolations(page)).toEqual([]);
  rmSync(gone, { recursive: true });
  await page.getByRole("button", { name: "Reopen" }).dblclick();
  await expect
    .poll(async () => (await berth.call("terminal.list", {})).map(({ name }) => name))
    .toEqual(["home", "old"]);
  await shows(page, (await berth.call("terminal.list", {}))[1]!.id, "1500\nend");
  await page.getByText("its folder was gone").waitFor();
  expect(await page.getByRole("button", { name: "Restart" }).count()).toBe(0);
  expect(await berth.call("history.list", {})).toEqual([]);
});
