import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  allText,
  counted,
  enter,
  expectUncharged,
  focused,
  openPage,
  painted,
  pane,
  runCommand,
  select,
  seriousViolations,
  shows,
  startBerth,
} from "./harness";

test("views reconnect after the host is killed, uncharged, with every line once", async () => {
  const berth = await startBerth();
  const id = await berth.start("counter", "while [ ! -e stop ]; do echo $((++n)); sleep 0.01; done; echo end; cat");
  const hidden = await berth.start("hidden");
  const page = await openPage(berth);
  await select(page, hidden);
  await select(page, id);
  const { pid } = await berth.show(id);

  for (const line of [1, 2]) {
    const host = await berth.signalHost("SIGKILL");
    await expect.poll(async () => [0, host].includes((await berth.status()).pid)).toBe(false);
    await page.locator("[data-link=live]").waitFor();
    const last = Number((await berth.read(id)).trim().split("\n").at(-1));
    await expect.poll(async () => parseInt(await painted(page, id))).toBeGreaterThan(last + 10 * line);
  }
  berth.write("stop", "");
  await shows(page, id, "end");
  const lines = (await allText(page, id)).split("\n");
  const numbers = lines.slice(0, lines.indexOf("end"));
  expect(numbers).toEqual(numbers.map((_, i) => String(i + 1)));

  await select(page, hidden);
  await enter(page, "echo $((6 * 7))");
  await shows(page, hidden, "42");
  expect((await berth.show(id)).pid).toBe(pid);
  await expectUncharged(berth);
});

test("a stop is explained, and after it shells restart when shown and other programs wait", async () => {
  const berth = await startBerth();
  const shell = await berth.start("shell");
  const job = await berth.start("job", "echo ran; cat");
  const page = await openPage(berth);
  await enter(page, "echo $((6 * 7))");
  await shows(page, shell, "42");

  await berth.cli("host", "stop");
  await page.getByText("Berth is stopped").waitFor();
  await page.getByText("berth host start").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  expect((await berth.status()).running).toBe(false);

  await berth.cli("host", "start");
  await expect.poll(() => berth.show(shell)).toMatchObject({ status: "running", run: 2 });
  await shows(page, shell, "42");
  expect(await focused(page)).toBe(shell);

  await select(page, job);
  await pane(page, job).getByText("Stopped with Berth").waitFor();
  await shows(page, job, "ran");
  expect(await berth.show(job)).toMatchObject({ status: "stopped", run: 1 });

  const { text } = (await berth.status()).notices.find(({ kind }) => kind === "restored")!;
  await page.getByRole("status").filter({ hasText: text }).getByRole("button", { name: "Dismiss" }).click();
  await page.getByText(text).waitFor({ state: "detached" });
  await expectUncharged(berth);
});

test("a browser says why no host is there, and the panel then has each decision", async () => {
  const berth = await startBerth({ config: '[recovery.host]\nwindow = "1h"\n' });
  const id = await berth.start("shell");
  const page = await openPage(berth, { allowErrors: true });
  await shows(page, id, "$");
  for (let kills = 0; kills < 4; kills++) {
    await berth.cli("ls");
    const pid = await berth.signalHost("SIGKILL");
    await expect.poll(async () => (await berth.status()).pid).not.toBe(pid);
  }
  await page.getByRole("alert").getByText("ended unexpectedly").waitFor();
  expect(await page.getByRole("button").count()).toBe(0);
  await berth.cli("host", "start");
  await page.locator("[data-link=live]").waitFor();
  await runCommand(page, "Recovery");
  await page.getByRole("img", { name: "Timeline: 3 admitted, 1 refused, 4 faults; Berth gave up" }).waitFor();

  // No host can open a database that is a folder.
  renameSync(join(berth.home, "berth.db"), join(berth.home, "moved.db"));
  mkdirSync(join(berth.home, "berth.db"));
  await expect(berth.cli("host", "restart")).rejects.toThrow("berth.db");
  await page.getByRole("alert").getByText("no new one has been able to start").waitFor();
  await page.getByText("berth host start").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});

test("a frozen host does not look healthy", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await shows(page, id, "$");
  const warning = page.getByText("The host has stopped answering");
  const pid = await berth.signalHost("SIGSTOP");
  try {
    await warning.waitFor();
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await warning.waitFor({ state: "detached" });
  await expectUncharged(berth);
});

test("a page with a wrong token says how to get a link", async () => {
  const berth = await startBerth();
  const page = await openPage(berth);
  await page.goto(`${berth.endpoint.url}/?again#token=wrong`);
  await page.getByRole("alert").getByText("berth web").waitFor();
});

test("uncaught errors reach the journal with their stack, and a flood of them is counted in few calls", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth, { allowErrors: true });
  await shows(page, id, "$");
  let reports = 0;
  page.on("request", (request) => void (request.url().endsWith("page.error") && reports++));
  await page.evaluate(async (id) => {
    for (let i = 0; i < 50; i++) setTimeout(() => window.berth.xterm(id)!.resize(0.5, 0.5));
    await new Promise((done) => setTimeout(done));
  }, id);
  await expect
    .poll(async () => (await berth.call("journal.list", {})).find(({ kind }) => kind === "crash")?.detail)
    .toMatchObject({ part: "page", stack: expect.stringMatching(/resize.*\.js:\d+/) as string });
  await expect.poll(() => counted(berth, "crash")).toBe(50);
  expect(reports).toBeLessThan(10);
});
