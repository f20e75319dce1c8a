import { dirname } from "node:path";
import type { Locator, Page } from "playwright-core";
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
  seriousViolations,
  shows,
  startBerth,
  tab,
} from "./harness";

/** Drags to a place in `to`, given as fractions of its width and height. */
async function drag(page: Page, from: Locator, to: Locator, [x, y]: [number, number]): Promise<void> {
  const [start, end] = [(await from.boundingBox())!, (await to.boundingBox())!];
  await page.mouse.move(start.x + 40, start.y + 10);
  await page.mouse.down();
  await page.mouse.move(start.x + 55, start.y + 10);
  await page.locator(".dragged").waitFor();
  await page.mouse.move(end.x + end.width * x, end.y + end.height * y, { steps: 4 });
  await page.locator("[data-drop]").waitFor();
  await page.mouse.up();
  await page.locator(".dragged").waitFor({ state: "detached" });
}

function panes(page: Page): Promise<string[]> {
  return page.locator("[data-pane]").evaluateAll((all) => all.map((one) => (one as HTMLElement).dataset.pane!));
}

async function twoProjects() {
  const berth = await startBerth();
  for (const folder of ["shop", "blog"]) berth.write(`${folder}/file`, "");
  const start = (name: string, folder: string) => berth.start(name, undefined, `${berth.work}/${folder}`);
  const [cart, post, pay] = [await start("cart", "shop"), await start("post", "blog"), await start("pay", "shop")];
  return { berth, cart, post, pay, page: await openPage(berth) };
}

test("tabs group by project, and keep their order, pin, colour and folding over a reload", async () => {
  const { berth, cart, post, pay, page } = await twoProjects();
  const heading = (name: string) => page.getByRole("button", { name: new RegExp(`^${name}`) });
  await expect.poll(() => listed(page)).toEqual([cart, pay, post]);

  await drag(page, tab(page, pay), tab(page, cart), [0.5, 0.2]);
  await expect.poll(() => listed(page)).toEqual([pay, cart, post]);
  await expect.poll(() => focused(page)).toBe(cart);
  await drag(page, heading("blog"), heading("shop"), [0.5, 0.2]);
  await expect.poll(() => listed(page)).toEqual([post, pay, cart]);

  await runCommand(page, "Pin");
  await expect.poll(() => listed(page)).toEqual([cart, post, pay]);
  await tab(page, post).click({ button: "right" });
  await page.getByRole("menuitemradio", { name: "green" }).click();
  await heading("shop").click();
  await expect.poll(() => berth.cli("layout", "get")).toContain("/shop");

  await page.reload();
  await expect.poll(() => listed(page)).toEqual([cart, post]);
  expect(await page.locator(`[data-color=green] [data-tab="${post}"]`).count()).toBe(1);
  await expectUncharged(berth);
});

test("the filter and the palette find a terminal", async () => {
  const { cart, post, pay, page } = await twoProjects();
  await page.getByRole("textbox", { name: "Filter terminals" }).fill("SHOP pa");
  await expect.poll(() => listed(page)).toEqual([pay]);
  await page.keyboard.press("Enter");
  await expect.poll(() => focused(page)).toBe(pay);
  expect(await listed(page)).toEqual([cart, pay, post]);

  await page.keyboard.press("Control+Shift+P");
  await enter(page, "post");
  await expect.poll(() => focused(page)).toBe(post);
  await page.keyboard.press("Control+Shift+P");
  await enter(page, "splt rgt");
  await expect.poll(() => panes(page)).toHaveLength(2);
});

test("splits nest, resize and zoom", async () => {
  const berth = await startBerth();
  const first = await berth.start("first");
  const page = await openPage(berth);
  for (const [key, count] of [
    ["Control+Shift+D", 2],
    ["Control+Shift+E", 3],
  ] as const) {
    await page.keyboard.press(key);
    await expect.poll(async () => (await panes(page)).indexOf((await focused(page)) ?? "")).toBe(count - 1);
  }
  const [, upper, lower] = (await panes(page)) as [string, string, string];
  const box = async (id: string) => (await pane(page, id).boundingBox())!;
  expect((await box(lower)).x).toBe((await box(upper)).x);
  expect((await box(lower)).y).toBeGreaterThan((await box(upper)).y);

  const { x, width } = await box(first);
  await page.mouse.move(x + width, 200);
  await page.mouse.down();
  await page.mouse.move(x + width - 200, 200, { steps: 4 });
  await page.mouse.up();
  const other = await openPage(berth);
  await expect.poll(async () => (await pane(other, first).boundingBox())?.width).toBeCloseTo(width - 200, -1);
  await other.close();

  await select(page, lower);
  await page.keyboard.press("Control+Shift+Enter");
  await expect.poll(() => panes(page)).toEqual([lower]);
  await fitted(berth, page, lower);
  await page.keyboard.press("Control+Shift+]");
  await expect.poll(() => focused(page)).toBe(first);
  expect(await panes(page)).toEqual([first, upper, lower]);
  expect((await box(first)).width).toBeCloseTo(width - 200, -1);
  await page.keyboard.press("Control+Shift+Period");
  await expect.poll(async () => (await box(first)).width).toBeGreaterThan(width - 180);
  await expectUncharged(berth);
});

test("a terminal moves between tabs with the view that it has", async () => {
  const { berth, cart, post, pay, page } = await twoProjects();
  await select(page, pay);
  await enter(page, "echo $((6 * 7))");
  await select(page, cart);

  await drag(page, tab(page, pay), pane(page, cart), [0.1, 0.5]);
  await expect.poll(() => panes(page)).toEqual([pay, cart]);
  await shows(page, pay, "42");
  await drag(page, pane(page, pay).locator(".pane-heading"), tab(page, cart), [0.5, 0.8]);
  await expect.poll(() => panes(page)).toEqual([pay]);

  await runCommand(page, "Move beside…");
  await page.getByRole("option", { name: /^post/ }).click();
  await expect.poll(() => panes(page)).toEqual([post, pay]);
  await runCommand(page, "Move to its own tab");
  await expect.poll(() => panes(page)).toEqual([pay]);

  await shows(page, pay, "42");
  await expectUncharged(berth);
});

test("a key is rebound live, and its old one goes to the program", async () => {
  const { berth, page } = await twoProjects();
  await berth.call("settings.set", { values: { "keys.tab.new": "Ctrl+Alt+N" } });
  await page.locator('[title="New terminal (Ctrl+Alt+N)"]').waitFor();
  await page.keyboard.press("Control+Shift+T");
  await page.keyboard.press("Control+Alt+n");
  await expect.poll(() => listed(page)).toHaveLength(4);
  expect(await berth.call("terminal.list", {})).toHaveLength(4);
});

test("hovering a tab shows its memory and its listening ports", async () => {
  const berth = await startBerth();
  const listen =
    "s = require('net').createServer().listen(0, '127.0.0.1', () => console.log(`port ${s.address().port}`))";
  const { id } = await berth.call("terminal.new", { command: [process.execPath, "-e", listen] });
  const page = await openPage(berth);
  await shows(page, id, "port");
  const port = /port (\d+)/.exec(await berth.read(id))![1]!;
  await tab(page, id).hover();
  await expect.poll(() => page.locator(".tab-card").textContent()).toMatch(new RegExp(`Memory[\\d.]+ MBPorts${port}`));
});

test.each(["light", "dark"] as const)("axe-core finds nothing serious in the %s theme", async (colorScheme) => {
  const berth = await startBerth();
  const page = await openPage(berth, { colorScheme });
  const check = async () => expect(await seriousViolations(page)).toEqual([]);
  await check();

  const shell = await berth.start("shell");
  const failed = await berth.start("failed", "exit 1");
  for (const state of ["working", "waiting", "done"]) await berth.start(`is ${state}`, `berth state ${state}; cat`);
  await page.getByText(/^done/).waitFor();
  await drag(page, tab(page, failed), pane(page, shell), [0.9, 0.5]);
  await page.keyboard.press("Control+Shift+F");
  await check();

  await tab(page, shell).click({ button: "right" });
  await page.getByRole("menu").waitFor();
  await check();
  await page.keyboard.press("Escape");

  await page.keyboard.press("Control+Shift+P");
  await page.getByRole("dialog").waitFor();
  await check();
  await enter(page, "is working");
  await page.keyboard.press("Control+Shift+W");
  await page.getByRole("button", { name: "Cancel" }).waitFor();
  await check();
});

test("a project keeps its place when its first tab closes, and the sidebar its width, in every window", async () => {
  const berth = await startBerth();
  const [shop, blog] = ["shop", "blog"].map((name) => dirname(berth.write(`${name}/file`, ""))) as [string, string];
  const ids: string[] = [];
  for (const folder of [shop, blog, shop]) ids.push(await berth.start("", undefined, folder));
  const page = await openPage(berth);
  await berth.cli("close", ids[0]!);
  await expect.poll(() => listed(page)).toEqual([ids[2], ids[1]]);

  await page.getByRole("separator", { name: "Resize sidebar" }).hover();
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  await expect.poll(() => berth.cli("layout", "get")).toMatch(/"sidebarWidth": ?400/);
  const other = await openPage(berth);
  expect(await listed(other)).toEqual([ids[2], ids[1]]);
  expect((await other.locator(".sidebar").boundingBox())?.width).toBe(400);
});

test("a split that is dropped on the sidebar's empty part gets a tab of its own", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await runCommand(page, "Split right");
  await page.locator(".tab-split").waitFor();
  await pane(page, id).locator(".pane-heading").hover();
  await page.mouse.down();
  await page.mouse.move(120, 500, { steps: 5 });
  await page.mouse.up();
  await expect.poll(() => page.locator(".tab:not(.tab-split)").count()).toBe(2);
});
