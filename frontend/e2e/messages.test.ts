import { expect, test } from "vitest";
import { expectAccessibleInBothThemes, openPage, startBerth } from "./harness";

test("a person delegates by keys, and the first reply is threaded under the request", async () => {
  const berth = await startBerth();
  const worker = await berth.start("worker", "cat");
  const lead = await berth.start("lead", "cat");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+M");
  const panel = page.getByRole("complementary", { name: "Messages" });
  await panel.getByText("No messages yet").waitFor();

  await page.keyboard.type("<b>fix</b> the build");
  await page.keyboard.press("Control+Enter");
  const threads = panel.locator("[data-thread]");
  await expect
    .poll(() => threads.allTextContents())
    .toEqual([expect.stringMatching(/^Youworker.*<b>fix<\/b> the buildAwaiting a reply$/)]);
  expect(await panel.getByLabel("Message", { exact: true }).inputValue()).toBe("");

  await berth.cli("delegate", worker, "and the docs", "--from", lead);
  await berth.cli("reply", "built\u202e", "--from", worker);
  await expect
    .poll(() => threads.allTextContents())
    .toEqual([
      expect.stringMatching(/^leadworker.*and the docsAwaiting a reply$/),
      expect.stringMatching(/the buildworker.*builtU\+202E$/),
    ]);
  expect(await berth.read(worker)).not.toContain("build");

  await expectAccessibleInBothThemes(page);
});

test("a draft outlives the panel, and never passes to another terminal", async () => {
  const berth = await startBerth();
  const worker = await berth.start("worker", "cat");
  await berth.start("other", "cat");
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+M");
  const field = page.getByLabel("Message", { exact: true });
  await field.fill("half a thought");
  await page.keyboard.press("Escape");
  await field.waitFor({ state: "detached" });
  await berth.cli("close", worker);
  await page.keyboard.press("Control+Shift+M");
  await page.getByRole("button", { name: "Choose a terminal" }).waitFor({ state: "attached" });
  expect(await field.inputValue()).toBe("half a thought");
  expect(await page.getByRole("button", { name: "Delegate" }).isDisabled()).toBe(true);
});
