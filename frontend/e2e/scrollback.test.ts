import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  allText,
  cellAt,
  enter,
  expectUncharged,
  fitted,
  focused,
  openPage,
  painted,
  pane,
  runCommand,
  select,
  shows,
  startBerth,
} from "./harness";

/** Runs a script once its terminal has the view's size, until it prints `end`. */
async function openAfter(script: string, config?: string) {
  const berth = await startBerth({ config });
  const id = await berth.start("text", `stty -echo; read; ${script}; echo end; cat`);
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  await shows(page, id, "end");
  const top = async () => parseInt(await painted(page, id));
  return { berth, id, page, top, rows: (await berth.show(id)).rows };
}

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, i) => from + i).join("\n");
const selected = (page: Page, id: string) => page.evaluate((id) => window.berth.selectedText(id), id);

test("the wheel, the scrollbar, selection, copy and find all work through a million lines", async () => {
  const { berth, id, page, top, rows } = await openAfter("seq 1000000", "[terminal]\nscrollback = 1000000\n");
  const [[x, y], [, below]] = [await cellAt(page, id, 20, 5), await cellAt(page, id, 20, 6)];
  await page.mouse.move(x, y);
  let first = await top();
  for (const by of [-3, -rows, -700, 650]) {
    await page.mouse.wheel(0, by * (below - y));
    first += by;
    await expect.poll(() => painted(page, id)).toBe(numbers(first, first + rows - 1));
  }

  // From here to the middle of the text, by way of the scrollbar.
  await page.mouse.click(...(await cellAt(page, id, 20, 0)), { clickCount: 3 });
  const bar = (await pane(page, id).locator(".view-scrollbar").boundingBox())!;
  await page.mouse.click(bar.x + 5, bar.y + bar.height / 2);
  await expect.poll(async () => Math.abs((await top()) - 500_000)).toBeLessThan(30_000);
  const middle = await top();
  await page.keyboard.down("Shift");
  const [left, firstRow] = await cellAt(page, id, 0, 0);
  await page.mouse.click(left - 2, firstRow);
  await page.keyboard.up("Shift");
  await page.keyboard.press("Control+Shift+C");
  const wanted = numbers(middle, first);
  await expect.poll(async () => (await page.evaluate(() => navigator.clipboard.readText())) === wanted).toBe(true);

  await page.mouse.move(bar.x + 5, bar.y + bar.height / 2);
  await page.mouse.down();
  await page.mouse.move(bar.x + 5, 0, { steps: 5 });
  await page.mouse.up();
  await expect.poll(() => painted(page, id)).toBe(numbers(1, rows));
  expect((await allText(page, id)) === `${numbers(1, 1_000_000)}\nend`).toBe(true);

  await page.keyboard.press("Control+Shift+F");
  await page.keyboard.type("123456");
  await page.getByText("1 of 1").waitFor();
  await shows(page, id, "\n123456\n");
  await page.keyboard.press("Escape");
  await page.keyboard.press("x");
  await shows(page, id, "1000000\nend");
  await expectUncharged(berth);
});

test("a scrolled view keeps its place under output, while hidden, and when the width changes", async () => {
  const { berth, id, page, top } = await openAfter(String.raw`printf '%-100d.\n' $(seq 500)`);
  const other = await berth.start("other");
  const bottom = await top();
  for (let i = 0; i < 3; i++) await page.keyboard.press("Shift+PageUp");
  const place = bottom - 3 * ((await berth.show(id)).rows - 1);
  await expect.poll(top).toBe(place);

  await berth.cli("send", id, "--enter", numbers(1, 300));
  await berth.cli("wait", id, "--text", "299\n300");
  await select(page, other);
  await select(page, id);
  await expect.poll(top).toBe(place);
  await page.setViewportSize({ width: 800, height: 560 });
  await fitted(berth, page, id);
  await expect.poll(() => painted(page, id)).toMatch(new RegExp(`^${place}\n +\\.\n${place + 1}\n`));
});

test.each([
  ["erases the screen", String.raw`\033[2J\033[H`, "seq 10"],
  ["erases the scrollback too", String.raw`\033[2J\033[3J\033[H`, "seq 500"],
])("the scroll position stays while a synchronized redraw %s", async (_, erase, print) => {
  const redraw = String.raw`printf '\033[?2026h${erase}'; sleep 0.2; ${print}; printf "frame $i\033[?2026l"`;
  const { berth, id, page, top, rows } = await openAfter(
    `seq 500; echo end; read; for i in 1 2 3; do ${redraw}; sleep 0.1; done; read`,
  );
  const place = (await top()) - 3 * (rows - 1);
  for (let i = 0; i < 3; i++) await page.keyboard.press("Shift+PageUp");
  await expect.poll(top).toBe(place);
  await berth.cli("send", id, "--enter", "");
  await berth.cli("wait", id, "--text", "frame 3");
  // A step from the place shows that it is still the view's, and not only the last thing drawn.
  await page.keyboard.press("Shift+PageUp");
  await expect.poll(() => painted(page, id)).toBe(numbers(place - rows + 1, place));
});

test("dragging past the top edge selects into the scrollback, and Alt selects a rectangle", async () => {
  const { id, page, top } = await openAfter("seq 100 400");
  const bottom = await top();
  await page.mouse.move(...(await cellAt(page, id, 20, 2)));
  await page.mouse.down();
  await page.mouse.move(0, 0);
  await expect.poll(top).toBe(100);
  await expect.poll(() => selected(page, id)).toBe(numbers(100, bottom + 2));
  await page.mouse.up();

  await page.keyboard.down("Alt");
  const [[x, y], [, end]] = [await cellAt(page, id, 1, 1), await cellAt(page, id, 1, 3)];
  await page.mouse.move(x - 2, y);
  await page.mouse.down();
  await page.mouse.move(x + 100, end);
  await page.mouse.up();
  expect(await selected(page, id)).toBe("01\n02\n03");
});

test("find goes from the newest match upwards, follows a new query at once, and is remembered", async () => {
  const { id, page } = await openAfter(
    "echo needle one; seq 300; echo Needle two; seq 300; echo pin; seq 99; echo pin",
  );
  const field = page.getByRole("textbox", { name: "Find in terminal" });
  await page.keyboard.press("Control+Shift+F");
  await page.keyboard.type("pin");
  await page.getByText("2 of 2").waitFor();
  await field.selectText();
  await page.keyboard.type("needle\n");
  await page.getByText("1 of 2").waitFor();
  await shows(page, id, "needle one");
  await page.keyboard.press("Shift+Enter");
  await shows(page, id, "Needle two");

  await page.keyboard.press("Escape");
  await expect.poll(() => focused(page)).toBe(id);
  await page.keyboard.press("Control+Shift+F");
  expect(await field.inputValue()).toBe("needle");
  await page.getByRole("button", { name: "Match case" }).click();
  await page.getByText("1 of 1").waitFor();
  await page.getByRole("button", { name: "Regular expression" }).click();
  await field.fill("(");
  await page.getByText("Bad pattern").waitFor();
});

test("a search hit lands on its own copy of a repeated line, though the width changes", async () => {
  const berth = await startBerth();
  await berth.start("shown");
  const id = await berth.start(
    "hidden",
    String.raw`for i in 1 2 3; do printf '%0130d\n' $(seq 200); echo "copy $i"; echo same; done; seq 99; echo end; cat`,
  );
  await berth.cli("wait", id, "--text", "end");
  const page = await openPage(berth, { viewport: { width: 1700, height: 800 } });
  await page.keyboard.press("Control+Shift+S");
  await page.keyboard.type("same");
  await expect.poll(() => page.getByRole("option").count()).toBe(3);
  await page.getByRole("option").nth(1).click();
  await shows(page, id, "copy 2\nsame");
  expect(await selected(page, id)).toBe("same");
});

test("prompts can be jumped between, and a command's output copied", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await fitted(berth, page, id);
  for (const last of [100, 200]) {
    await enter(page, `seq ${last}`);
    await shows(page, id, `${last}\n$`);
  }
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await runCommand(page, "Copy the command's output");
  await expect.poll(copied).toBe(numbers(1, 200));
  for (const last of [200, 100]) {
    await runCommand(page, "Previous prompt");
    await expect.poll(() => painted(page, id)).toMatch(new RegExp(`^\\$ seq ${last}\n`));
  }
  await runCommand(page, "Copy the command's output");
  await expect.poll(copied).toBe(numbers(1, 100));
});
