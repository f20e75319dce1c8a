import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { focused, listed, openPage, seriousViolations } from "./harness";
import { startShop } from "./tasks";

test("attempts stay together, are compared and checked, and one is kept", async () => {
  const check = "grep -q good answer.txt";
  const { berth, shop } = await startShop(`check = "${check}"\n`);
  await berth.call("project.trust", { folder: shop, texts: [check] });
  const shell = await berth.start("shell", undefined, shop);
  const page = await openPage(berth);
  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("textbox", { name: "Prompt" }).fill("Answer");
  for (let i = 0; i < 2; i++) await page.getByRole("button", { name: "More" }).click();
  await page.getByRole("button", { name: "Start 3 agents" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const [bad, good, closed] = (await berth.call("terminal.list", {})).filter(({ agent }) => agent);
  if (!bad || !good || !closed) throw new Error("three agents did not start");
  writeFileSync(join(bad.cwd, "answer.txt"), "bad\n");
  writeFileSync(join(good.cwd, "answer.txt"), "good\nand long\n");
  writeFileSync(join(closed.cwd, "notes.txt"), "draft\n");
  for (const { id } of [bad, good, closed]) {
    await berth.cli("wait", id, "--text", "ready");
    await berth.cli("state", "working", "--from", id, "--text", "Answer");
    await berth.cli("state", "done", "--from", id, "--text", `I wrote the <b>answer</b> of terminal ${id}.`);
  }
  await berth.cli("close", closed.id);
  await expect.poll(() => listed(page)).toEqual([shell, bad.id, good.id]);

  await page.getByRole("button", { name: "Compare 3 attempts" }).click();
  const card = (n: number) => page.getByRole("listitem", { name: `answer-${n}` });
  await card(3).getByText(`I wrote the <b>answer</b> of terminal ${closed.id}.`).waitFor();
  await card(2).getByRole("img", { name: "2 lines added, 0 removed" }).waitFor();
  await page.getByRole("button", { name: "Run all checks" }).click();
  for (const [n, result] of ["failed", "passed", "failed"].entries())
    await card(n + 1)
      .getByText(`Check ${result}`)
      .waitFor();
  await card(1).getByRole("radio").press("ArrowRight");
  await page.locator(".attempts-review").getByText("and long").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await card(2).getByRole("button", { name: "Keep this one…" }).click();
  await page.getByRole("button", { name: "Commit and merge into main" }).click();
  const rest = page.getByRole("dialog", { name: "Remove the other attempts?" });
  await rest.getByRole("region", { name: "answer-1" }).getByText("answer.txt").waitFor();
  await rest.getByRole("region", { name: "answer-3" }).getByText("notes.txt").waitFor();
  expect(berth.file("shop/answer.txt")).toBe("good\nand long\n");
  expect(await seriousViolations(page)).toEqual([]);

  writeFileSync(join(closed.cwd, "late.txt"), "more\n");
  await rest.getByRole("button", { name: /remove 2 attempts/ }).click();
  await rest.getByText("late.txt").waitFor();
  expect([bad, closed].map(({ cwd }) => existsSync(cwd))).toEqual([false, true]);
  await rest.getByRole("button", { name: /remove 1 attempt/ }).click();
  await expect.poll(() => focused(page)).toBe(good.id);
  expect(existsSync(closed.cwd)).toBe(false);
  expect(await page.getByRole("button", { name: /^Compare/ }).count()).toBe(0);
});
