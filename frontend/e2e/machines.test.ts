import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { enter, fitted, listed, openPage, pane, runCommand, select, seriousViolations, shows, tab } from "./harness";
import { hasSshd, startConnected, startPair } from "./machine";
import { git, makeShop } from "./repository";
import { added, box, button, comment } from "./review";

describe.skipIf(!hasSshd)("with a real sshd", { timeout: 120_000 }, () => {
  test("a machine is added from the ssh config in one step, and ssh's questions are asked in the page", async () => {
    const { berth, far } = await startPair();
    writeFileSync(join(far.folder, "known_hosts"), "");
    execFileSync("ssh-keygen", ["-p", "-P", "", "-N", "open sesame", "-f", join(far.folder, "key")]);
    const page = await openPage(berth);
    await runCommand(page, "Add a machine…");
    await button(page, "there").click();
    await page.getByText("key fingerprint").waitFor();
    await page.keyboard.press("Escape");
    await expect.poll(() => berth.call("machine.list", {})).toEqual([]);
    expect(readFileSync(join(far.folder, "known_hosts"), "utf8")).toBe("");

    await button(page, "there").dblclick();
    await button(page, "Trust this key").click();
    await page.getByLabel("passphrase").waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await enter(page, "open sesame");
    await shows(page, "there:1", "far$");
    await enter(page, "echo $HOME");
    await shows(page, "there:1", far.home);

    await far.line("cut");
    await far.line("mend");
    await pane(page, "there:1").getByRole("button", { name: "Log in" }).click();
    await page.getByLabel("passphrase").fill("open sesame");
    await page.keyboard.press("Enter");
    await page.locator(".machine-away").waitFor({ state: "detached" });
    await select(page, "there:1");
    await enter(page, "echo back$((1+1))");
    await shows(page, "there:1", "back2");
  });

  test("away, a tab keeps its place and last screen and refuses keys, and no cut is charged to its view", async () => {
    const { berth, far } = await startConnected();
    const here = await berth.start("here");
    const id = await berth.start("away", "echo last words; cat >keys", "there:~");
    const page = await openPage(berth);
    await select(page, id);
    await shows(page, id, "last words");
    const order = await listed(page);
    for (const [i, act] of (["cut", "mute", "cut", "cut", "cut"] as const).entries()) {
      await far.line(act);
      await far.line("mend");
      await expect.poll(async () => (await berth.call("machine.list", {}))[0]!.budget.used).toBeGreaterThan(i);
      await expect.poll(async () => (await berth.call("machine.list", {}))[0]!.status).toBe("connected");
      await berth.call("terminal.send", { terminal: id, text: `line ${i}`, enter: true });
      await shows(page, id, `line ${i}`);
    }
    expect((await berth.show(id)).budgets.view.used).toBe(0);

    await far.line("cut");
    await tab(page, id).getByText("unreachable").waitFor();
    const bar = (await page.locator(".machine-away").boundingBox())!;
    expect(bar.y + bar.height).toBeLessThan((await page.locator(".pane-holder").boundingBox())!.y);
    await pane(page, id).locator(".pane-heading").getByText("unreachable").waitFor();
    await page.keyboard.type("lost");
    await page.getByText("What you typed was not sent: there is unreachable.").waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await berth.cli("host", "restart");
    await page.reload();
    await shows(page, id, "last words");
    expect(await listed(page)).toEqual(order);
    await select(page, here);
    await enter(page, "echo still$((1+1))");
    await shows(page, here, "still2");

    await far.line("mend");
    await select(page, id);
    await berth.cli("machine", "connect", "there");
    await page.locator(".machine-away").waitFor({ state: "detached" });
    await enter(page, "kept");
    await expect.poll(() => readFileSync(join(far.home, "keys"), "utf8")).toMatch(/line 4\nkept\n$/);
    await runCommand(page, "Recovery");
    await page
      .locator('[data-lane="link 1"]')
      .getByText(/faults/)
      .waitFor();
  });

  test("one inbox, one search and one history take in both machines", async () => {
    const { berth, far } = await startConnected();
    const here = await berth.start("near", "echo needle one; berth ask 'Here?'; echo gave $?; cat");
    const there = await berth.start("far", "echo needle two; berth ask 'There?'; echo gave $?; cat", "there:~");
    expect(there).toBe(`there:${here}`);
    const page = await openPage(berth);
    await page.getByRole("button", { name: /Inbox.*2/ }).click();
    const card = page.locator("[data-approval]", { hasText: "There?" });
    await card.locator("[aria-disabled=false]").first().waitFor();
    await card.getByRole("button", { name: /^Allow/ }).click();
    await expect.poll(() => far.cli("read", "far")).toContain("gave 0");
    expect(await berth.call("approval.list", {})).toHaveLength(1);

    await runCommand(page, "Search all terminals…");
    await page.keyboard.type("needle");
    await page.getByRole("option", { name: /needle one/ }).waitFor();
    await page.getByRole("option", { name: /needle two/ }).click();
    await shows(page, there, "needle two");

    await berth.cli("close", there);
    await runCommand(page, "History of closed terminals");
    await page.locator(`[data-closed="${there}"]`).click();
    await page.getByText("needle two").waitFor();
  });

  test("comments that are written in an outage outlast the page, and hold up none here", async () => {
    const { berth, far } = await startConnected();
    const shop = makeShop(berth);
    writeFileSync(join(shop, "note"), "fixed\n");
    cpSync(shop, join(far.home, "shop"), { recursive: true });
    const here = await berth.start("near", "cat", shop);
    const there = await berth.start("far", "cat", "there:~/shop");
    const texts = async (folder: string) => (await berth.call("comment.list", { folder })).map(({ text }) => text);
    const page = await openPage(berth);
    await select(page, there);
    await page.keyboard.press("Control+Shift+G");
    await expect.poll(() => added(page)).toEqual(["fixed"]);

    await far.line("cut");
    await tab(page, there).getByText("unreachable").waitFor();
    await comment(page, "note", 1, "Said there");
    await tab(page, here).click();
    await box(page, "note:1").waitFor({ state: "detached" });
    await comment(page, "note", 1, "Said here");
    await expect.poll(() => texts(shop)).toEqual(["Said here"]);

    await page.reload();
    await select(page, there);
    await page.keyboard.press("Control+Shift+G");
    await page.locator(".review").getByText("there is unreachable.").waitFor();
    await far.line("mend");
    await berth.cli("machine", "connect", "there");
    await expect.poll(() => texts(`there:${far.home}/shop`)).toEqual(["Said there"]);
    await expect.poll(() => box(page, "note:1").inputValue()).toBe("Said there");
  });

  test("in an outage a card can't be answered, the inbox says whom it lacks, and no spinner stays", async () => {
    const { berth, far } = await startConnected();
    const shop = join(far.home, "shop");
    renameSync(makeShop(berth), shop);
    const hold = "#!/bin/sh\nwhile [ -e ~/hold ]; do sleep 0.1; done\n";
    writeFileSync(join(shop, ".git/hooks/post-checkout"), hold, { mode: 0o755 });
    writeFileSync(join(far.home, "hold"), "");
    const id = await berth.start("far", "berth ask 'There?'; echo gave $?; cat", "there:~/shop");
    const page = await openPage(berth);
    await page.getByRole("button", { name: /Inbox.*1/ }).click();
    const allow = page.locator("[data-approval]").getByRole("button", { name: /^Allow/ });
    await expect.poll(() => allow.isEnabled()).toBe(true);
    const making = far.cli("new", "--cwd", shop, "--worktree", "slow", "--", "cat");
    await page.locator(".worktree-progress").waitFor();

    await far.line("cut");
    await page.locator("[data-approval]").getByText("unreachable").waitFor();
    expect(await allow.isEnabled()).toBe(false);
    expect(await page.locator(".worktree-progress").count()).toBe(0);
    rmSync(join(far.home, "hold"));
    await making;
    await berth.cli("host", "restart");
    await page.locator("[data-approval]").waitFor({ state: "detached" });
    await page.locator(".inbox").getByText("Unreachable, and so not asked: there.").waitFor();
    await pane(page, id).getByText("~/shop").waitFor();

    await far.line("mend");
    await berth.cli("machine", "connect", "there");
    await expect.poll(() => allow.isEnabled()).toBe(true);
    await allow.click();
    await shows(page, id, "gave 0");
  });

  test("a pin outlasts a restart and a removal of its machine, and neither it nor a key passes to a later terminal of its id", async () => {
    const { berth, far } = await startConnected();
    const id = await berth.start("old", "cat", "there:~");
    const page = await openPage(berth);
    const mark = tab(page, id).getByTitle("On there");
    await select(page, id);
    expect(await mark.count()).toBe(0);
    await runCommand(page, "Pin");
    await mark.waitFor();
    await far.cli("host", "restart");
    await far.cli("rename", "old", "older");
    await tab(page, id).getByText("older").waitFor();
    expect(await mark.count()).toBe(1);
    await berth.cli("machine", "remove", "there");
    await tab(page, id).waitFor({ state: "detached" });
    await berth.cli("machine", "add", "there");
    await mark.waitFor();

    await select(page, id);
    await fitted(berth, page, id);
    await far.line("mute");
    await page.keyboard.type("stray");
    await far.line("cut");
    await far.cli("host", "stop");
    rmSync(far.data, { recursive: true, maxRetries: 5 });
    expect(`there:${await far.cli("new", "--name", "young", "--", "cat")}`).toBe(id);
    await far.line("mend");
    await berth.cli("machine", "connect", "there");
    await tab(page, id).getByText("young").waitFor();
    await expect.poll(() => page.getByText("Pinned", { exact: true }).count()).toBe(0);
    await select(page, id);
    await enter(page, "meant");
    await shows(page, id, "meant\n");
    expect((await berth.read(id)).trim()).toBe("meant\nmeant");
  });

  test("an image is uploaded, and a port is forwarded by a click", async () => {
    const { berth, far } = await startConnected();
    const serve = `require("http").createServer((_, r) => r.end("served there")).listen(0, "127.0.0.1")`;
    const id = await berth.start("web", `'${process.execPath}' -e '${serve}' & cat`, "there:~");
    const page = await openPage(berth);
    await pane(page, id).locator(".view").waitFor();
    await pane(page, id)
      .locator(".pane-screen")
      .evaluate((screen) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(["GIF89a, or so"], "a.gif", { type: "image/gif" }));
        screen.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      });
    await expect
      .poll(async () => (await berth.read(id)).replaceAll("\n", ""))
      .toContain(join(far.data, "pastes/image-"));

    const opened = page.context().waitForEvent("page");
    await pane(page, id).locator(".run-port").click();
    await (await opened).getByText("served there").waitFor();
    expect((await opened).url()).toBe(`http://${(await berth.call("machine.list", {}))[0]!.forwards[0]!.address}/`);
  });

  test("a task is started, reviewed and landed there", async () => {
    const { berth, far } = await startConnected();
    const shop = join(far.home, "shop");
    renameSync(makeShop(berth), shop);
    writeFileSync(join(far.home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n");
    const agent = `berth state working --text fix; echo fixed >note; berth state done; cat`;
    mkdirSync(join(far.home, ".config/berth"), { recursive: true });
    writeFileSync(
      join(far.home, ".config/berth/config.toml"),
      `[agents.mine]\ncommand = ["sh", "-c", "${agent}"]\nprompt = ["{prompt}"]\n`,
    );
    await expect.poll(() => far.cli("agents")).toContain("mine");
    const page = await openPage(berth);
    await page.keyboard.press("Control+Shift+N");
    await page.getByLabel("Machine", { exact: true }).selectOption("there");
    await page.getByLabel("Project").fill("~/shop");
    await page.getByLabel("Prompt").fill("Fix it");
    await page.getByRole("checkbox", { name: /worktree/ }).check();
    await button(page, "Start mine").click();
    await tab(page, "there:1").getByText("fix-it").waitFor();

    await page.keyboard.press("Control+Shift+G");
    await expect.poll(() => added(page)).toEqual(["fixed"]);
    await comment(page, "note", 1, "Say more");
    await expect.poll(() => far.cli("host", "status", "--json")).toMatch(/"comments": ?\{\s*"size": ?1/);
    await page.getByRole("button", { name: /^Commit/ }).click();
    await page.getByRole("button", { name: /^Merge/ }).click();
    await expect.poll(() => git(shop, "ls-files")).toContain("note");
  });
});
