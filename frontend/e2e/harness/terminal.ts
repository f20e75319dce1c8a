// Looking into a view, and breaking it for real.
import type { Terminal } from "@xterm/xterm";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { Kind } from "../../src/api/wire";
import type { Berth } from "./berth";
import { painted, pane, tab } from "./browser";

declare global {
  interface Window {
    berth: {
      xterm(id: string): Terminal | undefined;
      drawn(id: string): string[];
      selectedText(id: string): Promise<string> | undefined;
    };
  }
}

export function shows(page: Page, id: string, text: string): Promise<void> {
  return expect.poll(() => painted(page, id)).toContain(text);
}

/** The terminal that has the keys. */
export function focused(page: Page): Promise<string | undefined> {
  return page.evaluate(
    () => document.activeElement?.closest("[data-keys]")?.closest<HTMLElement>("[data-pane]")?.dataset.pane,
  );
}

export async function select(page: Page, id: string): Promise<void> {
  await tab(page, id).locator(".row-button").click();
  await expect.poll(() => focused(page)).toBe(id);
}

/** The ids in the sidebar, from the top. */
export function listed(page: Page): Promise<string[]> {
  return page.locator("[data-tab]").evaluateAll((rows) => rows.map((row) => (row as HTMLElement).dataset.tab!));
}

export async function enter(page: Page, line: string): Promise<void> {
  await page.keyboard.type(line);
  await page.keyboard.press("Enter");
}

/** Waits until the host has given a terminal the room that its view has. */
export async function fitted(berth: Berth, page: Page, id: string): Promise<void> {
  const fits = async () => {
    const { cols, rows } = await berth.show(id);
    return pane(page, id).evaluate(
      (element, [id, cols, rows]) => {
        const xterm = window.berth.xterm(id);
        const [room, used] = [".view", "canvas"].map((at) => element.querySelector(at)?.getBoundingClientRect());
        if (!room || !used || xterm?.cols !== cols || xterm.rows !== rows) return false;
        if (window.berth.drawn(id).length !== rows) return false;
        return [room.width - used.width, room.height - used.height].every((spare) => spare > -1 && spare < 26);
      },
      [id, cols, rows] as const,
    );
  };
  await expect.poll(fits).toBe(true);
}

/** The middle of a cell of a terminal's view, in the page. */
export async function cellAt(page: Page, id: string, column: number, row: number): Promise<[number, number]> {
  const { x, y, width, height } = (await pane(page, id).locator("canvas").boundingBox())!;
  const [cols, rows] = await page.evaluate((id) => [window.berth.xterm(id)!.cols, window.berth.xterm(id)!.rows], id);
  return [x + ((column + 0.5) * width) / cols, y + ((row + 0.5) * height) / rows];
}

/** The colours that are drawn in some cells: a list of 0xRRGGBB for each row of pixels. */
export function pixels(page: Page, id: string, cells: { x?: number; y: number; cols: number; rows?: number }) {
  return pane(page, id)
    .locator("canvas")
    .evaluate(
      (canvas: HTMLCanvasElement, { id, x = 0, y, cols, rows = 1 }) => {
        const xterm = window.berth.xterm(id)!;
        const [across, down] = [canvas.width / xterm.cols, canvas.height / xterm.rows];
        const [left, right] = [Math.round(x * across), Math.round((x + cols) * across)];
        const { data, width, height } = canvas
          .getContext("2d")!
          .getImageData(left, y * down, right - left, rows * down);
        const colour = (at: number) => (data[at]! << 16) | (data[at + 1]! << 8) | data[at + 2]!;
        return Array.from({ length: height }, (_, j) =>
          Array.from({ length: width }, (_, i) => colour(4 * (j * width + i))),
        );
      },
      { id, ...cells },
    );
}

/** All of a terminal's text, as Select all and Copy give it. */
export async function allText(page: Page, id: string): Promise<string> {
  await page.keyboard.press("Control+Shift+A");
  return (await page.evaluate((id) => window.berth.selectedText(id), id)) ?? "";
}

/** Makes a view's parser throw in the middle of a write. */
export async function breakView(page: Page, id: string): Promise<void> {
  await page.waitForFunction((id) => window.berth.xterm(id), id);
  await page.evaluate((id) => {
    const xterm = window.berth.xterm(id)!;
    xterm.parser.registerCsiHandler({ final: "z" }, () => {
      throw new RangeError("a fault in the parser");
    });
    xterm.write("\x1b[z");
  }, id);
}

/** How many events of a kind the journal stands for. */
export async function counted(berth: Berth, kind: Kind, terminal?: string): Promise<number> {
  const entries = await berth.call("journal.list", { terminal });
  return entries.filter((entry) => entry.kind === kind).reduce((sum, entry) => sum + entry.count, 0);
}

/** Asserts that the page has asked for no remount at all. */
export async function expectUncharged(berth: Berth): Promise<void> {
  expect((await berth.call("journal.list", {})).filter(({ kind }) => kind.startsWith("remount."))).toEqual([]);
}

/** A script that puts its terminal in raw mode, prints `ready`, and saves all its input in a file. */
export function recorder(file: string, modes = ""): string {
  return `stty raw -echo; : > ${file}; printf '${modes}ready'; exec cat > ${file}`;
}
