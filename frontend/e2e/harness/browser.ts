import axe from "axe-core";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import type { Berth } from "./berth";

let browser: Promise<Browser> | undefined;

afterAll(async () => (await browser)?.close());

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  // The headless shell is twice as fast: the others draw a toolbar for each window, even unseen.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  if (!found) throw new Error("cannot find Chromium on the PATH: install it, or set CHROMIUM");
  return found;
}

export interface PageOptions extends BrowserContextOptions {
  /** Runs before the page loads. */
  prepare?: (page: Page) => Promise<unknown>;
  /** Otherwise an uncaught error in the page fails the test. */
  allowErrors?: boolean;
}

/** Opens the page in a window of its own, which closes when the current test ends. */
export async function openPage(berth: Berth, { prepare, allowErrors, ...options }: PageOptions = {}): Promise<Page> {
  browser ??= chromium.launch({
    executablePath: findChromium(),
    // With hinting, the headless shell gives two font sizes one width.
    args: ["--disable-gpu", "--disable-quic", "--enable-unsafe-swiftshader", "--font-render-hinting=none"],
  });
  const context = await (
    await browser
  ).newContext({
    viewport: { width: 1200, height: 760 },
    colorScheme: "dark",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const errors: string[] = [];
  context.on("weberror", (failure) => errors.push(failure.error().stack ?? failure.error().message));
  onTestFinished(async () => {
    await context.close();
    if (!allowErrors) expect(errors, "uncaught errors in the page").toEqual([]);
  });
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(berth.url);
  await page.locator("[data-link=live]").waitFor();
  return page;
}

/** Runs a command by its title, through the palette. */
export async function runCommand(page: Page, title: string): Promise<void> {
  await page.keyboard.press("Control+Shift+P");
  await page.getByRole("dialog").getByRole("combobox").fill(title);
  await page.getByRole("option").getByText(title, { exact: true }).click();
}

/** A terminal's entry in the sidebar. */
export function tab(page: Page, id: string) {
  return page.locator(`[data-tab="${id}"]`);
}

/** A terminal's place in the selected tab. */
export function pane(page: Page, id: string) {
  return page.locator(`[data-pane="${id}"]`);
}

/** The text that is drawn of a terminal, or "" if it is not on screen. */
export async function painted(page: Page, id: string): Promise<string> {
  const rows = await page.evaluate((id) => window.berth.drawn(id), id);
  return rows
    .map((row) => row.trimEnd())
    .join("\n")
    .trimEnd();
}

/** What axe-core finds serious or critical in the page as it stands. */
export async function seriousViolations(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  // Programs choose the colours of their own output.
  const { violations } = await page.evaluate(() =>
    (window as unknown as { axe: typeof axe }).axe.run({ exclude: [".safe-screen pre"] }),
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/** Asserts that axe-core finds nothing serious in the light theme, nor in the dark one, which stays. */
export async function expectAccessibleInBothThemes(page: Page): Promise<void> {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`[data-theme=${colorScheme}]`).waitFor();
    expect(await seriousViolations(page), `the ${colorScheme} theme`).toEqual([]);
  }
}
