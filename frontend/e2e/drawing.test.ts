import { expect, test } from "vitest";
import { contrast } from "../src/terminal/colors";
import { fitted, openPage, pixels, shows, startBerth, type PageOptions } from "./harness";

async function openAfter(text: string, options?: PageOptions) {
  const berth = await startBerth();
  const id = await berth.start("text", String.raw`printf '\033[?25l${text}\nend'; cat`);
  const page = await openPage(berth, options);
  await fitted(berth, page, id);
  await shows(page, id, "end");
  return { berth, id, page };
}

test("after the font's size changes, each letter is drawn in its own cell", async () => {
  const { berth, id, page } = await openAfter("H ".repeat(30));
  for (const size of [16, 9]) {
    const { cols } = await berth.show(id);
    await berth.call("settings.set", { values: { "appearance.font_size": size } });
    await expect.poll(async () => (await berth.show(id)).cols).not.toBe(cols);
    await fitted(berth, page, id);
    const ground = (await pixels(page, id, { x: 70, y: 0, cols: 1 }))[0]![0];
    const inked = async (x: number) =>
      (await pixels(page, id, { x, y: 0, cols: 1 })).filter((row) => row.slice(1, -1).some((at) => at !== ground))
        .length;
    expect([await inked(57), await inked(59)]).toEqual([0, 0]);
    // A capital is about three quarters of the font's size.
    expect(Math.abs((await inked(58)) - 0.75 * size)).toBeLessThan(2);
  }
});

test.each([1, 1.25])("blocks and lines have no seams at a scale of %d", async (deviceScaleFactor) => {
  const rows = ["█".repeat(40), "█".repeat(40), "─".repeat(40), "│", "│"];
  const { id, page } = await openAfter(rows.join("\\n"), { deviceScaleFactor });
  const block = new Set((await pixels(page, id, { y: 0, cols: 40, rows: 2 })).flat());
  expect(block.size).toBe(1);
  const isInk = (colour: number) => block.has(colour);
  expect((await pixels(page, id, { y: 2, cols: 40 })).some((row) => row.every(isInk))).toBe(true);
  expect((await pixels(page, id, { y: 3, cols: 1, rows: 2 })).every((row) => row.some(isInk))).toBe(true);
});

test("the marks of Claude Code's modes need no font", async () => {
  const { id, page } = await openAfter("█⏵⏸");
  const ink = (await pixels(page, id, { y: 0, cols: 1 }))[2]![2];
  const strokesAcross = async (x: number) => {
    const rows = await pixels(page, id, { x, y: 0, cols: 1 });
    const middle = rows[Math.floor(rows.length / 2)]!.map((colour) => (colour === ink ? "#" : " "));
    return middle.join("").match(/#{2,}/g)?.length;
  };
  expect([await strokesAcross(1), await strokesAcross(2)]).toEqual([1, 2]);
});

test.each(["light", "dark"] as const)(
  "reverse video swaps the colours, and text is legible, in the %s theme",
  async (colorScheme) => {
    const styles = ["0", "7", "30", "37", "93", "97", "7;33", "30;40", "37;47"];
    const { id, page } = await openAfter(styles.map((style) => String.raw`\033[${style}m █HHHH\033[m`).join("\\n"), {
      colorScheme,
    });
    const colourAt = async (x: number, y: number) => (await pixels(page, id, { x, y, cols: 1 }))[2]![2]!;
    expect([await colourAt(0, 1), await colourAt(1, 1)]).toEqual([await colourAt(1, 0), await colourAt(0, 0)]);
    for (const [y, style] of styles.entries()) {
      const ground = await colourAt(0, y);
      const drawn = (await pixels(page, id, { x: 2, y, cols: 4 })).flat();
      expect(Math.max(...drawn.map((colour) => contrast(colour, ground))), style).toBeGreaterThan(2.5);
    }
  },
);

test("rows that were moved up look the same as rows drawn anew", async () => {
  const berth = await startBerth();
  const line = String.raw`\033[3%dm%d gjÅ \033[7m│█\033[m\n`;
  const id = await berth.start(
    "text",
    `read; for i in $(seq 70); do printf '${line}' $((i % 8)) $i; sleep 0.01; done; echo end; cat`,
  );
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  await shows(page, id, "end");
  const all = async () => JSON.stringify(await pixels(page, id, { y: 0, cols: 12, rows: 30 }));
  const moved = await all();
  await page.reload();
  await shows(page, id, "end");
  await expect.poll(async () => (await all()) === moved).toBe(true);
});
