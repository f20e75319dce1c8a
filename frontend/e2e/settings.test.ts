import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPage, pane, runCommand, seriousViolations, startBerth } from "./harness";

test("settings apply at once, and the file keeps its comments", async () => {
  const berth = await startBerth({ config: `# mine\n[appearance]\ntheme = "dark"  # at night\n` });
  const file = join(berth.home, "config.toml");
  const id = await berth.start("shell");
  const page = await openPage(berth);
  const theme = () => page.locator("html").getAttribute("data-theme");

  await page.keyboard.press("Control+,");
  await page.getByRole("radio", { name: "Dark" }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole("radio", { name: "Dark" }).press("ArrowLeft");
  await expect.poll(theme).toBe("light");
  await page.getByRole("switch", { name: "Notify me when one is done" }).press("Space");
  const size = page.getByRole("textbox", { name: "Font size" });
  await size.fill("500");
  await size.press("Enter");
  await page.getByText("from 6 to 72, not 500").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await size.fill("17");
  await page.keyboard.press("Escape");

  const drawnSize = () =>
    pane(page, id)
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => /\d+px/.exec(canvas.getContext("2d")!.font)?.[0]);
  await expect.poll(drawnSize).toBe("17px");
  expect(readFileSync(file, "utf8")).toBe(
    `# mine\n[appearance]\ntheme = "light"  # at night\nfont_size = 17\n\n[notifications]\ndone = false\n`,
  );

  writeFileSync(file, `[appearance]\ntheme = "dark"\nfont_sise = 9\n`);
  const notice = page.getByText(`line 3: unknown key "appearance.font_sise"`);
  await notice.waitFor();
  expect([await theme(), await drawnSize()]).toEqual(["light", "17px"]);
  writeFileSync(file, `[appearance]\ntheme = "dark"\n`);
  await notice.waitFor({ state: "detached" });
  await expect.poll(theme).toBe("dark");
  expect((await berth.show(id)).budgets.view.used).toBe(0);
});

test("a key is rebound by pressing it, but never one that programs need", async () => {
  const berth = await startBerth({ config: `[keys]\n"no.such" = "F2"\n` });
  await berth.start("shell");
  const page = await openPage(berth);
  const keys = async () => (await berth.call("settings.get", {})).settings.keys;

  await page.keyboard.press("Control+,");
  await page.getByText("no command has this id").waitFor();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await page.getByRole("button", { name: "Changes: Ctrl+Shift+G" }).press("Enter");
  await page.keyboard.press("Control+R");
  await page.getByText("Shells and agents need Ctrl+R").waitFor();
  await page.keyboard.press("Control+Shift+N");
  await page.getByText("was taken from “New agent…”").waitFor();
  await page.getByRole("button", { name: "New agent…: None" }).waitFor();
  expect(await keys()).toEqual({ "changes.toggle": "Ctrl+Shift+N" });

  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("complementary", { name: "Changes" }).waitFor();
  await page.getByRole("button", { name: "Reset the key of Changes" }).click();
  await expect.poll(keys).toEqual({});
});

test("a misspelt binding is named with its line, and its command keeps its usual key", async () => {
  const berth = await startBerth({ config: `[keys]\n"tab.new" = "F2"\n"palette.open" = "Ctrl+Shift+Spcae"\n` });
  const page = await openPage(berth);
  await page.getByText(/line 3: .*"Spcae" \(did you mean "Space"\?\)/).waitFor();
  await page.keyboard.press("F2");
  await pane(page, "1").waitFor();
  await runCommand(page, "Settings");

  // The host warns of unknown ids, so it must know every command that the page has.
  const ids = await page.locator(".keys-row code").allTextContents();
  const known = readFileSync(join(import.meta.dirname, "../../backend/internal/config/commands.go"), "utf8");
  expect([...known.matchAll(/"(.+?)"/g)].map((found) => found[1]).sort()).toEqual(ids.sort());
});

test("lowering the scrollback asks first", async () => {
  const berth = await startBerth();
  const id = await berth.start("long", "seq 500; echo end; cat");
  await berth.cli("wait", id, "--text", "end");
  const page = await openPage(berth);
  await page.keyboard.press("Control+,");
  const lines = page.getByLabel("Lines of scrollback", { exact: true });
  for (const answer of ["Cancel", "Delete older lines"]) {
    expect(await berth.read(id, true)).toMatch(/^1\n2\n/);
    expect(await lines.inputValue()).toBe("10000");
    await lines.fill("100");
    await lines.press("Enter");
    await page.getByRole("button", { name: answer }).click();
    expect(await page.getByRole("dialog").count()).toBe(0);
  }
  await expect.poll(() => berth.read(id, true)).not.toMatch(/^1\n2\n/);
});

test("a program is told the scheme's colours, under the user's own", async () => {
  const berth = await startBerth({ config: `[colors]\nred = "#123456"\n` });
  const ask = String.raw`while printf '\e]11;?\a\e]4;1;?\a'; do sleep 0.2; done`;
  await berth.start("asks", `stty raw -echo; (${ask}) & exec cat > replies`);
  const page = await openPage(berth);
  await page.keyboard.press("Control+,");
  await page.getByRole("radio", { name: "Solarized" }).check();
  await expect.poll(() => berth.file("replies")).toMatch(/11;rgb:0000\/2b2b\/3636.*4;1;rgb:1212\/3434\/5656/);
});

test("a profile is added in Settings, and two of it start with a typed prompt", async () => {
  const mine = `while printf '> ' && read -r line; do echo "$MODE did $line"; done`;
  const berth = await startBerth({ scripts: { mine }, config: "# mine\n" });
  await berth.start("home", "cat");
  const page = await openPage(berth);
  await page.keyboard.press("Control+,");
  await page.getByRole("button", { name: "Add a profile" }).click();
  const field = (name: string) => page.getByRole("dialog").getByRole("textbox", { name, exact: true });
  await field("Name").fill("helper");
  await field("Command").fill("mine --fast");
  await field("Environment").fill(`export MODE="very quickly"`);
  await field("Ready").fill("(>");
  await page.keyboard.press("Enter");
  await page.getByText("is not a regular expression").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await field("Ready").fill("^>$");
  await page.keyboard.press("Enter");
  await page.locator("[data-profile=helper]").getByText("mine --fast").waitFor();
  expect(readFileSync(join(berth.home, "config.toml"), "utf8")).toMatch(/^# mine\n[^]*\[agents\.helper\]/);

  await page.keyboard.press("Control+Shift+N");
  await page.getByRole("textbox", { name: "Prompt" }).fill("the work");
  await page.getByRole("button", { name: "More" }).click();
  await page.getByRole("button", { name: "Start 2 agents" }).click();
  const finals = async () => (await berth.call("turn.list", {})).map(({ final }) => final);
  await expect.poll(finals).toEqual(Array(2).fill(expect.stringContaining("very quickly did the work")));
});
