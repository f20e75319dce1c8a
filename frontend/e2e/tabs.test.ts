import { expect, test } from "vitest";
import {
  enter,
  expectUncharged,
  fitted,
  focused,
  listed,
  openPage,
  pane,
  runCommand,
  select,
  shows,
  startBerth,
  tab,
} from "./harness";

test("with no tab selected, a new row is selected and takes the keys, whoever made it", async () => {
  const berth = await startBerth();
  const page = await openPage(berth);
  expect(page.url()).not.toContain("token");

  const first = await berth.cli("new");
  await expect.poll(() => focused(page)).toBe(first);
  await enter(page, "echo $((6 * 7))");
  await shows(page, first, "\n42\n");

  const second = await berth.cli("new");
  await tab(page, second).waitFor();
  expect(await focused(page)).toBe(first);

  await berth.cli("close", first);
  await expect.poll(() => focused(page)).toBe(second);
});

test("tabs are made, renamed, switched and closed by keys", async () => {
  const berth = await startBerth();
  const page = await openPage(berth);
  for (const count of [1, 2, 3]) {
    await page.keyboard.press("Control+Shift+T");
    await expect.poll(async () => (await listed(page)).indexOf((await focused(page)) ?? "")).toBe(count - 1);
  }
  const [a, b, c] = (await listed(page)) as [string, string, string];
  for (const [key, id] of [
    ["Control+PageDown", a],
    ["Control+PageUp", c],
    ["Control+2", b],
  ] as const) {
    await page.keyboard.press(key);
    await expect.poll(() => focused(page)).toBe(id);
  }

  await page.keyboard.press("Control+Shift+R");
  await enter(page, "build");
  await expect.poll(async () => (await berth.show(b)).name).toBe("build");
  await expect.poll(() => focused(page)).toBe(b);
  await shows(page, b, "$");
  expect((await berth.read(b)).trim()).toBe("$");

  await page.keyboard.press("Control+Shift+W");
  await expect.poll(() => listed(page)).toEqual([a, c]);
  await expect.poll(() => focused(page)).toBe(c);

  // From the filter, the arrows pass the project's heading and reach the tabs.
  await page.keyboard.press("Control+Shift+L");
  await page.locator(".sidebar-filter input:focus").waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect.poll(() => focused(page)).toBe(a);
  await expectUncharged(berth);
});

test("tabs are made, renamed, switched and closed by mouse", async () => {
  const berth = await startBerth();
  const first = await berth.start("first");
  const page = await openPage(berth);
  await page.getByRole("button", { name: "New terminal", exact: true }).click();
  await expect.poll(() => listed(page)).toHaveLength(2);
  const second = (await listed(page))[1]!;
  await expect.poll(() => focused(page)).toBe(second);

  await tab(page, first).dblclick();
  await enter(page, "renamed");
  await tab(page, first).getByText("renamed").waitFor();

  await tab(page, second).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.locator(".row-rename:focus").fill("dropped");
  await page.keyboard.press("Escape");
  await tab(page, second).hover();
  expect((await berth.show(second)).name).not.toBe("dropped");
  await tab(page, second)
    .getByRole("button", { name: /^Close/ })
    .click();
  await expect.poll(() => listed(page)).toEqual([first]);
});

test("a new tab opens although the selected one's folder is gone", async () => {
  const berth = await startBerth();
  berth.write("gone/file", "");
  const id = await berth.start("orphan", "rm -r ../gone; echo removed; cat", `${berth.work}/gone`);
  const page = await openPage(berth);
  await shows(page, id, "removed");
  await page.keyboard.press("Control+Shift+T");
  await expect.poll(() => listed(page)).toHaveLength(2);
});

test("names and titles stay text", async () => {
  const berth = await startBerth();
  const name = `<img src=x onerror="document.title='name'">`;
  const id = await berth.start(name, `printf '\\033]0;<img src=y onerror=alert(1)>\\007<b>out</b>'; cat`);
  const page = await openPage(berth);
  await tab(page, id).getByText(name).hover();
  await page.locator(".tab-card").getByText("<img src=y onerror=alert(1)>").first().waitFor();
  await pane(page, id).getByText("<img src=y onerror=alert(1)>").waitFor();
  await shows(page, id, "<b>out</b>");
  await page.keyboard.press("Control+Shift+P");
  await page.getByRole("option").getByText(name).waitFor();
  expect(await page.locator("img, b").count()).toBe(0);
  expect(await page.title()).toBe("Berth");
});

test("a layout that makes no sense is rebuilt from the rows, and two windows leave it alone", async () => {
  const berth = await startBerth();
  const ids = [await berth.start("a"), await berth.start("b")] as const;
  let writes = 0;
  const pages = [await openPage(berth), await openPage(berth)] as const;
  for (const page of pages) page.on("request", (request) => void (request.url().endsWith("layout.set") && writes++));

  const reversed = { tabs: [ids[1], "999", ids[1], ids[0]].map((terminal) => ({ root: { terminal } })) };
  for (const nonsense of [{ tabs: [] }, "text", [1, 2], { tabs: [null, { root: { panes: 7 } }] }]) {
    await berth.call("layout.set", reversed);
    for (const page of pages) await expect.poll(() => listed(page)).toEqual(ids.toReversed());
    await berth.call("layout.set", nonsense);
    for (const page of pages) await expect.poll(() => listed(page)).toEqual(ids);
  }
  expect(writes).toBe(0);

  await runCommand(pages[0], "Move tab down");
  await expect.poll(() => listed(pages[1])).toEqual(ids.toReversed());
  await select(pages[1], ids[1]);
  expect(await focused(pages[0])).toBe(ids[0]);
  expect(writes).toBe(1);
  await expectUncharged(berth);
});

test("the window that was used last sets the size", async () => {
  const berth = await startBerth();
  const id = await berth.start("shared");
  const large = await openPage(berth);
  await fitted(berth, large, id);
  const small = await openPage(berth, { viewport: { width: 800, height: 500 } });
  await fitted(berth, small, id);
  await large.keyboard.press("x");
  await fitted(berth, large, id);
});

test("a reload comes back to the same tab, uncharged", async () => {
  const berth = await startBerth();
  await berth.start("a");
  const id = await berth.start("b", "echo here; cat");
  const page = await openPage(berth);
  await select(page, id);
  await page.reload();
  await shows(page, id, "here");
  expect(await focused(page)).toBe(id);
  await expectUncharged(berth);
});

test("closing asks while work goes on, and Undo brings back the same program in the same place", async () => {
  const berth = await startBerth();
  const id = await berth.start("busy", "berth state working; echo started; cat");
  const other = await berth.start("other");
  const page = await openPage(berth);
  await tab(page, id).getByText("working").waitFor();
  const { pid } = await berth.show(id);

  await page.keyboard.press("Control+Shift+W");
  await page.getByRole("dialog").getByText("is still working").waitFor();
  await page.keyboard.press("Enter");
  await expect.poll(() => focused(page)).toBe(id);

  await page.keyboard.press("Control+Shift+W");
  await page.getByRole("dialog").getByRole("button", { name: "Close terminal" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => focused(page)).toBe(id);
  expect(await listed(page)).toEqual([id, other]);
  await shows(page, id, "started");
  expect(await berth.show(id)).toMatchObject({ pid, status: "running", generation: 1 });
  await expectUncharged(berth);
});

test("a program that has exited keeps its tab, and offers Restart", async () => {
  const berth = await startBerth();
  const id = await berth.start("job", "echo run; [ -e once ] && exec cat; touch once; exit 3");
  const page = await openPage(berth);
  await pane(page, id).getByText("Exited with code 3").waitFor();
  await tab(page, id).getByText("exit 3").waitFor();
  await page.getByRole("button", { name: "Restart" }).click();
  await shows(page, id, "run\nrun");
  await expect.poll(() => focused(page)).toBe(id);
  await expectUncharged(berth);
});

test("a tab without a name is called by what it runs", async () => {
  const berth = await startBerth();
  const id = await berth.start("");
  const page = await openPage(berth);
  const names = () => page.locator(".row-name, .pane-name").allTextContents();
  await select(page, id);
  await enter(page, "cat");
  await enter(page, "echoed");
  await expect.poll(names).toEqual([`cat ${id}`, `cat ${id}`]);
  await page.keyboard.press("Control+C");
  await expect.poll(names).toEqual([`bash ${id}`, `bash ${id}`]);
});
