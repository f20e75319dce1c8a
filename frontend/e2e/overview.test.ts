import { expect, test } from "vitest";
import { expectAccessibleInBothThemes, openPage, painted, startBerth } from "./harness";

test("the Overview shows live tiles, those waiting first, and charges no budget", async () => {
  const berth = await startBerth();
  const ids: string[] = [];
  for (const name of ["a", "b", "c", "d"]) ids.push(await berth.start(name, `echo '<i>${name}</i>'; cat`));
  const [a = "", b = "", c = "", d = ""] = ids;
  await berth.cli("state", "waiting", "--from", d);
  await berth.cli("state", "waiting", "--from", c);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+O");
  const screens = () => page.locator("[data-tile] .tile-screen").allTextContents();
  await expect.poll(screens).toEqual(["<i>d</i>", "<i>c</i>", "<i>a</i>", "<i>b</i>"]);

  await berth.cli("send", b, "--enter", "news");
  await berth.cli("close", a);
  await expect.poll(screens).toEqual(["<i>d</i>", "<i>c</i>", "<i>b</i>\nnews\nnews"]);
  await page.getByText("2 waiting · 1 idle").waitFor();
  await expectAccessibleInBothThemes(page);

  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect.poll(() => painted(page, c)).toBe("<i>c</i>");
  await page.keyboard.type("typed");
  await expect.poll(() => berth.read(c)).toContain("typed");
  expect((await berth.call("terminal.list", {})).map(({ budgets }) => budgets.view.used)).toEqual([0, 0, 0]);
});
