// Looking into a view, and breaking it for real.
import type { Terminal } from "@xterm/xterm";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { Kind } from "../../src/api/wire";
import type { Berth } from "./berth";
import { painted, pane, tab } from "./browser";

declare global {
  interface Window {
    berth: { xterm(id: string): Terminal | undefined };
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
        const [room, used] = [".view", ".xterm-screen"].map((at) => element.querySelector(at)?.getBoundingClientRect());
        if (!room || !used || xterm?.cols !== cols || xterm.rows !== rows) return false;
        return [room.width - used.width, room.height - used.height].every((spare) => spare > -1 && spare < 26);
      },
      [id, cols, rows] as const,
    );
  };
  await expect.poll(fits).toBe(true);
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
