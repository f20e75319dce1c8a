import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { focused, openPage, select, startBerth, tab } from "./harness";

/** Headless Chromium shows no notifications, so this one reports them. */
async function catchNotifications(page: Page, shown: string[]): Promise<void> {
  await page.exposeFunction("notified", (title: string) => shown.push(title));
  await page.addInitScript(`window.Notification = class {
    static permission = "granted";
    constructor(title, { body }) { notified(title + " " + body); }
  }`);
}

test("tabs tell their state in words, the title counts who waits, and one key goes to the longest waiting", async () => {
  const berth = await startBerth();
  const [, late, early, done] = [
    await berth.start("home", "cat"),
    await berth.start("late", "cat"),
    await berth.start("early", "cat"),
    await berth.start("finished", "cat"),
  ];
  const page = await openPage(berth);
  await berth.cli("state", "done", "--from", done);
  for (const id of [early, late]) await berth.cli("state", "waiting", "--from", id);
  await expect.poll(() => page.title()).toBe("(2) Berth");
  await tab(page, done)
    .getByText(/^done \d+s$/)
    .waitFor();
  await tab(page, early)
    .getByText(/^waiting \d+s$/)
    .hover();
  const { state_source } = await berth.show(early);
  await expect.poll(() => page.locator(".tab-card").textContent()).toContain(`Known by${state_source}`);

  for (const id of [early, late, done]) {
    await page.keyboard.press("Control+Shift+J");
    await expect.poll(() => focused(page)).toBe(id);
  }
  await expect
    .poll(async () => (await berth.show(done)).state, { message: "done lasts until it is seen" })
    .toBe("idle");
  expect((await berth.show(early)).state).toBe("waiting");
});

test("an event notifies once across windows, and never for the tab in view or for a kind that is off", async () => {
  const berth = await startBerth({ config: "[notifications]\ndone = false\n" });
  const ids: string[] = [];
  for (const name of ["watched", "finished", "away", "last"]) ids.push(await berth.start(name, "cat"));
  const shown: string[] = [];
  const prepare = (page: Page) => catchNotifications(page, shown);
  for (const page of [await openPage(berth, { prepare }), await openPage(berth, { prepare })]) {
    await select(page, ids[0]!);
  }
  await berth.cli("state", "waiting", "--from", "watched");
  await berth.cli("state", "done", "--from", "finished");
  await berth.cli("state", "waiting", "--from", "away");
  await expect.poll(() => shown).toHaveLength(1);
  await berth.cli("state", "waiting", "--from", "last");
  await expect.poll(() => shown).toEqual([expect.stringContaining("away"), expect.stringContaining("last")]);
});
