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

test("a view whose renderer is lost beyond fallback is remounted", async () => {
  const { berth, id, page } = await openShell();
  await pane(page, id).evaluate((element) => {
    for (const row of element.querySelectorAll(".xterm-rows > div")) {
      row.replaceChildren = () => {
        throw new Error("cannot draw");
      };
    }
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
  expect(await pane(page, id).locator(".xterm-cursor").count()).toBe(0);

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

  // The incident's trigger: the tabs go missing, and their panes are torn down and built again.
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

test("a hidden view is kept for a minute, and then released", async () => {
  const berth = await startBerth();
  const [a, b] = [await berth.start("a"), await berth.start("b")];
  const page = await openPage(berth, { prepare: (page) => page.clock.install() });
  const kept = () => page.evaluate((id) => window.berth.xterm(id) !== undefined, a);
  await shows(page, a, "$");
  await page.clock.pauseAt(Date.now() + 600_000);
  await select(page, b);
  await page.clock.runFor(60_000);
  expect(await kept()).toBe(true);
  await page.clock.runFor(3000);
  expect(await kept()).toBe(false);
  await expectUncharged(berth);
});

test("with WebGL only the view on screen holds a context, and one that is lost falls back", async () => {
  const berth = await startBerth({ config: '[appearance]\nrenderer = "webgl"\n' });
  const ids: string[] = [];
  for (let i = 0; i < 40; i++) ids.push(await berth.start(`tab ${i}`, `echo text ${i}; cat`));
  const countContexts = () => {
    const contexts = new Set<WebGL2RenderingContext>();
    const prototype = HTMLCanvasElement.prototype as { getContext: (...args: unknown[]) => unknown };
    const { getContext } = prototype;
    prototype.getContext = function (...args) {
      const context = getContext.apply(this, args);
      if (context instanceof WebGL2RenderingContext) contexts.add(context);
      return context;
    };
    Object.assign(window, { live: () => [...contexts].filter((context) => !context.isContextLost()) });
  };
  type Counting = Window & { live?: () => WebGL2RenderingContext[] };
  const page = await openPage(berth, {
    viewport: { width: 640, height: 300 },
    prepare: (page) => page.addInitScript(countContexts),
  });
  const onScreen = () =>
    page.evaluate(() => (window as Counting).live!().map(({ canvas }) => (canvas as HTMLElement).isConnected));
  for (const id of [...ids, ids[0]!]) {
    await expect.poll(() => focused(page)).toBe(id);
    expect(await onScreen()).toEqual([true]);
    await page.keyboard.press("Control+PageDown");
  }

  await expect.poll(() => focused(page)).toBe(ids[1]);
  await page.evaluate(() => (window as Counting).live!()[0]!.getExtension("WEBGL_lose_context")!.loseContext());
  await shows(page, ids[1]!, "text 1");
  await expectUncharged(berth);
});
