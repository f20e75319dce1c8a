import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  breakView,
  counted,
  enter,
  expectUncharged,
  fitted,
  focused,
  openPage,
  painted,
  pane,
  pixels,
  recorder,
  runCommand,
  select,
  seriousViolations,
  shows,
  startBerth,
  type Berth,
} from "./harness";

async function expectRemounted(berth: Berth, page: Page, id: string, reason: string): Promise<void> {
  await expect.poll(async () => (await berth.show(id)).generation).toBe(2);
  const remounts = (await berth.call("journal.list", {})).filter(({ kind }) => kind.startsWith("remount."));
  expect(remounts).toMatchObject([{ kind: "remount.admitted", count: 1, detail: { reason } }]);
  await page.waitForFunction((id) => window.berth.xterm(id)?.element?.contains(document.activeElement), id);
  await enter(page, "echo $((6 * 7))");
  await shows(page, id, "42");
}

async function openShell(config?: string) {
  const berth = await startBerth({ config });
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await shows(page, id, "$");
  return { berth, id, page };
}

test("a view that throws is remounted once, and the error is in the journal", async () => {
  const { berth, id, page } = await openShell();
  await breakView(page, id);
  await expectRemounted(berth, page, id, "exception");
  await expect.poll(() => counted(berth, "crash")).toBe(1);
});

test("a view whose writes stall is remounted, but not while the page is hidden", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth, { prepare: (page) => page.clock.install() });
  await shows(page, id, "$");
  const setHidden = (value: boolean) =>
    page.evaluate((value) => void Object.defineProperty(document, "hidden", { value, configurable: true }), value);

  await setHidden(true);
  await page.evaluate((id) => {
    const xterm = window.berth.xterm(id)!;
    xterm.parser.registerCsiHandler({ final: "m" }, () => {
      document.body.dataset.stuck = "";
      return new Promise(() => undefined);
    });
  }, id);
  await enter(page, String.raw`printf '\033[31mred\033[m\n'`);
  await page.locator("[data-stuck]").waitFor();
  await page.clock.runFor(30_000);
  await expectUncharged(berth);

  await setHidden(false);
  await page.clock.runFor(6000);
  await expectRemounted(berth, page, id, "write-stalled");
  await shows(page, id, "\nred\n");
});

test("a view that cannot draw is remounted", async () => {
  const { berth, id, page } = await openShell();
  await pane(page, id)
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => {
      canvas.getContext("2d")!.fillRect = () => {
        throw new Error("cannot draw");
      };
    });
  await berth.cli("send", id, " ");
  await expectRemounted(berth, page, id, "renderer-lost");
});

test("a refused view is a safe view that takes keys, and Retry skips the cooldown but not the cap", async () => {
  const { berth, id, page } = await openShell('[recovery.view]\nmax = 2\ncooldown = "4m"\n');
  const safe = page.locator("[data-safe-view]");
  await breakView(page, id);
  await expectRemounted(berth, page, id, "exception");

  await breakView(page, id);
  await safe.getByText("soon after its last remount").waitFor();
  expect(await safe.getByRole("timer").textContent()).toMatch(/Next try in [34]:\d\d/);
  await enter(page, "sleep 999");
  await safe.getByText("sleep 999").waitFor();
  await page.keyboard.press("Control+C");
  await enter(page, "echo é$((7 * 8))");
  await safe.getByText("é56").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await safe.getByRole("button", { name: "Retry" }).click();
  await shows(page, id, "é56");
  await expect.poll(() => focused(page)).toBe(id);

  await breakView(page, id);
  await safe.getByText("2 of its 2 remounts").waitFor();
  await safe.getByRole("button", { name: "Retry" }).click();
  await page.getByText("its budget is spent").waitFor();
  expect(await berth.show(id)).toMatchObject({ generation: 3, budgets: { view: { used: 2 } } });
  expect(await counted(berth, "remount.refused")).toBe(3);
});

test("a refused view comes back by itself when the cooldown is over", async () => {
  const { berth, id, page } = await openShell('[recovery.view]\ncooldown = "3s"\n');
  await breakView(page, id);
  await expectRemounted(berth, page, id, "exception");
  await breakView(page, id);
  await expect.poll(async () => (await berth.show(id)).generation).toBe(3);
  await shows(page, id, "42");
  expect(await counted(berth, "remount.refused")).toBeLessThanOrEqual(2);
});

test("another window adopts a new generation without remounting", async () => {
  const { berth, id, page } = await openShell('[recovery.view]\ncooldown = "0s"\n');
  const other = await openPage(berth);
  await shows(other, id, "$");
  const before = await other.evaluateHandle((id) => window.berth.xterm(id), id);
  await breakView(page, id);
  await expectRemounted(berth, page, id, "exception");
  await shows(other, id, "42");
  expect(await before.evaluate((xterm, id) => xterm === window.berth.xterm(id), id)).toBe(true);

  await breakView(other, id);
  await expect.poll(async () => (await berth.show(id)).generation).toBe(3);
  expect(await counted(berth, "remount.refused")).toBe(0);
});

test("mouse modes, a hidden cursor and a scroll region all hold after a remount", async () => {
  const berth = await startBerth();
  const modes = String.raw`\033[?1002h\033[?1006h\033[?25l\033[2;5rtop\033[6;1Hbottom\033[2;1H`;
  const script = `read; (until [ -e go ]; do sleep 0.05; done; printf '\\r\\n%s' 1 2 3 4 5 6) & clear; ${recorder("keys", modes)}`;
  const id = await berth.start("modes", script);
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  await shows(page, id, "ready");

  const before = await page.evaluateHandle((id) => window.berth.xterm(id), id);
  await runCommand(page, "Redraw view");
  await expect.poll(() => before.evaluate((xterm, id) => xterm === window.berth.xterm(id), id)).toBe(false);
  await shows(page, id, "ready");
  berth.write("go", "");
  await expect.poll(() => painted(page, id)).toBe("top\n3\n4\n5\n6\nbottom");
  expect(new Set((await pixels(page, id, { x: 1, y: 4, cols: 1 })).flat()).size, "no cursor is drawn").toBe(1);

  await page.mouse.move(500, 300);
  await page.mouse.down();
  await page.mouse.move(560, 300);
  await page.mouse.up();
  await expect.poll(() => berth.file("keys")).toMatch(/^\x1b\[<0;\d+;\d+M\x1b\[<32;\d+;\d+M\x1b\[<0;\d+;\d+m$/);
});

test("a storm of views that break at birth gets three remounts a terminal, whatever becomes of the layout", async () => {
  const berth = await startBerth({ config: '[recovery.view]\ncooldown = "100ms"\n' });
  const ids: string[] = [];
  for (let i = 0; i < 8; i++) ids.push(await berth.start(`agent ${i}`, "while echo $((n++)); do sleep 0.2; done"));
  const column = (some: string[]) => ({ direction: "column", panes: some.map((terminal) => ({ terminal })) });
  const grid = { tabs: [{ root: { direction: "row", panes: [column(ids.slice(0, 4)), column(ids.slice(4))] } }] };
  await berth.call("layout.set", grid);
  const pids = (await berth.call("terminal.list", {})).map(({ pid }) => pid);
  const page = await openPage(berth, { viewport: { width: 1600, height: 1000 } });

  const stormOn = async () => {
    await page.waitForFunction((id) => window.berth.xterm(id), ids[0]!);
    await page.evaluate((id) => {
      (Object.getPrototypeOf(window.berth.xterm(id)) as { write: () => void }).write = () => {
        throw new Error("every view is broken");
      };
    }, ids[0]!);
    await expect.poll(() => page.getByText("3 of its 3 remounts").count()).toBe(8);
  };
  await stormOn();
  const refused = await counted(berth, "remount.refused");

  // The tabs go missing, and their panes are torn down and built again.
  for (let i = 0; i < 15; i++) {
    await berth.call("layout.set", { tabs: [] });
    await expect.poll(() => page.locator("[data-pane]").count()).toBe(1);
    await berth.call("layout.set", grid);
    await expect.poll(() => page.locator("[data-safe-view]").count()).toBe(8);
  }
  expect(await counted(berth, "remount.refused"), "each view waits on its one timer").toBe(refused);

  await page.reload();
  await stormOn();
  expect(await counted(berth, "remount.admitted")).toBe(24);
  expect(await counted(berth, "remount.refused")).toBe(refused + 8);
  expect(await berth.call("terminal.list", {})).toMatchObject(
    pids.map((pid) => ({ pid, generation: 4, budgets: { view: { used: 3, max: 3 } } })),
  );
});

test("a storm that hides and shows a broken view gets it no other from the pool", async () => {
  const berth = await startBerth({ config: '[recovery.view]\ncooldown = "0s"\n' });
  const [broken, sound] = [await berth.start("broken"), await berth.start("sound")];
  const page = await openPage(berth);
  for (let generation = 1; generation <= 4; generation++) {
    await expect.poll(async () => (await berth.show(broken)).generation).toBe(generation);
    await shows(page, broken, "$");
    await breakView(page, broken);
  }
  await page.getByText("3 of its 3 remounts").waitFor();

  for (let i = 0; i < 30; i++) {
    await page.keyboard.press("Control+PageDown");
    await page.keyboard.press("Control+PageUp");
    expect(await page.evaluate((id) => window.berth.xterm(id), broken)).toBeUndefined();
  }
  await page.getByText("3 of its 3 remounts").waitFor();
  await select(page, sound);
  await shows(page, sound, "$");
  expect([await counted(berth, "remount.admitted"), await counted(berth, "remount.refused")]).toEqual([3, 1]);
  expect(await berth.show(sound)).toMatchObject({ generation: 1, budgets: { view: { used: 0 } } });
});

test("tabs share one instance, a hidden one has no socket, and showing it again is no remount", async () => {
  const berth = await startBerth();
  const ids: string[] = [];
  for (let i = 0; i < 6; i++) ids.push(await berth.start(`tab ${i}`, `echo text ${i}; cat`));
  const open = new Set<unknown>();
  const page = await openPage(berth, {
    prepare: (page) => {
      page.on("websocket", (socket) => {
        if (socket.url().includes("/v1/view")) open.add(socket.on("close", () => open.delete(socket)));
      });
      return Promise.resolve();
    },
  });
  const instances = await page.evaluateHandle(() => new Set<unknown>());
  for (const id of [...ids, ...ids]) {
    await expect.poll(() => painted(page, id)).toBe(`text ${ids.indexOf(id)}`);
    await instances.evaluate((seen, id) => void seen.add(window.berth.xterm(id)), id);
    await page.keyboard.press("Control+PageDown");
  }
  expect(await instances.evaluate((seen) => seen.size)).toBe(1);
  await expect.poll(() => open.size).toBe(1);
  await expectUncharged(berth);
});

test("the safe view is usable with a full-screen program, and says nothing false of one that has ended", async () => {
  const berth = await startBerth({ config: '[recovery.view]\nmax = 1\ncooldown = "0s"\n' });
  const id = await berth.start("pager", "read; seq 500 | less; echo left");
  const page = await openPage(berth);
  const safe = page.locator("[data-safe-view]");
  await breakView(page, id);
  await expect.poll(async () => (await berth.show(id)).generation).toBe(2);
  await fitted(berth, page, id);
  await breakView(page, id);
  await safe.getByText("The program goes on").waitFor();
  const rows = safe.locator("pre > div");
  const before = (await berth.show(id)).rows;
  await page.setViewportSize({ width: 900, height: 500 });
  await expect.poll(() => rows.count()).toBeLessThan(before - 10);

  await page.keyboard.press("Enter");
  await expect.poll(() => rows.first().textContent()).toBe("1");
  await page.keyboard.press("ArrowDown");
  await expect.poll(() => rows.first().textContent()).toBe("2");
  await page.keyboard.press("G");
  const end = rows.last().getByText("(END)");
  expect(await end.evaluate((span) => span.style.background), "reverse video").not.toBe("");
  await rows.last().locator("[data-cursor]").waitFor();

  await page.keyboard.press("q");
  await page.getByRole("button", { name: "Restart" }).waitFor();
  expect(await safe.textContent()).not.toContain("goes on");
});
