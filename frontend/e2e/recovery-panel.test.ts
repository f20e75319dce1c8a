import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessibleInBothThemes, openPage, runCommand, startBerth } from "./harness";

test("the Recovery panel plots a storm, shows budgets and crashes, and exports a bundle", async () => {
  const berth = await startBerth({ config: '[recovery.view]\ncooldown = "0s"\nwindow = "1h"\n' });
  const calm = await berth.start("calm", "cat");
  const stormy = await berth.start("<img src=x onerror=alert(1)>", "cat");
  const page = await openPage(berth, { allowErrors: true });
  await runCommand(page, "Recovery");
  const panel = page.getByRole("complementary", { name: "Recovery" });
  const lane = (id: string) => panel.locator(`[data-lane="${id}"]`);
  await expect.poll(() => lane(stormy).textContent()).toContain("view 0/3");

  let generation = 1;
  for (let i = 0; i < 20; i++) {
    ({ generation } = await berth.call("view.remount", { terminal: stormy, generation, reason: "write-stalled" }));
  }
  await lane(stormy).getByRole("img", { name: "Timeline: 3 admitted, 17 refused" }).waitFor();
  await expect.poll(() => lane(stormy).textContent()).toContain("view 3/3");
  expect(await lane(stormy).textContent()).toContain("<img src=x onerror=alert(1)>");
  expect(await lane(calm).textContent()).toContain("view 0/3");
  expect(await lane("").textContent()).toContain("host 0/3");

  // The page's own script throws, so that the stack has frames of ours.
  await page.evaluate(() => {
    const real = Array.prototype.includes;
    Array.prototype.includes = () => {
      Array.prototype.includes = real;
      throw new TypeError("hunter2");
    };
    dispatchEvent(new KeyboardEvent("keydown", { key: "F9" }));
  });
  await panel.getByText("TypeError").click();
  expect(await panel.locator("details pre").textContent()).toMatch(/hunter2[^]* @ index-[\w-]+\.js:\d+:\d+/);

  await expectAccessibleInBothThemes(page);

  const download = page.waitForEvent("download");
  await panel.getByRole("button", { name: "Export…" }).press("Enter");
  expect((await download).suggestedFilename()).toMatch(/^berth-diagnostics-.*\.zip$/);
  const file = join(berth.root, "bundle.zip");
  await (await download).saveAs(file);
  const shown = await berth.cli("diagnostics", "show", file);
  expect(shown).toMatch(new RegExp(`terminal ${stormy} asked for 20 remounts .* write-stalled; 3 were admitted`));
  expect(shown).toContain("the page crashed (TypeError)");
  expect(shown).not.toContain("hunter2");
});
