// Finds the parts of a review in the page.
import type { Page } from "playwright-core";

/** The rows of a file that are drawn. */
export function rowsOf(page: Page, path: string) {
  return page.locator(`[data-file="${path}"]`);
}

/** The paths of the files whose headings are drawn. */
export function headings(page: Page): Promise<string[]> {
  return page.locator(".review-head .review-path").allTextContents();
}

export function added(page: Page): Promise<string[]> {
  return page.locator(".diff-insert .diff-code").allTextContents();
}

/** Clicks a line's number, and types. */
export async function comment(page: Page, path: string, line: number, text: string): Promise<void> {
  await rowsOf(page, path)
    .locator(".diff-line:not(.diff-delete) .diff-gutter")
    .getByText(`${line}`, { exact: true })
    .click();
  await page.keyboard.type(text);
}

export function box(page: Page, place: string) {
  return page.getByRole("textbox", { name: `Comment on ${place}`, exact: true });
}

export async function showScope(page: Page, title: string): Promise<void> {
  await page.locator(".review-scope").click();
  await page.getByRole("dialog").getByRole("combobox").fill(title);
  await page.getByRole("option", { name: title }).first().click();
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}
