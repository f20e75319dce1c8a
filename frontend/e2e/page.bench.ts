// What a person waits for in the page. Each clock starts at the input event's own time stamp, and
// stops in the first task after the frame that holds the expected text.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectUncharged, fitted, openPage, shows, startBerth } from "./harness";

// Smaller numbers make a quick run while tuning.
const terminals = Number(process.env.TERMINALS ?? 50);
const switches = Number(process.env.SWITCHES ?? 1000);

interface Driver {
  _connection: {
    toImpl(page: Page): { delegate: { _mainFrameSession: { _client: { send(method: string): Promise<void> } } } };
  };
}

/** Playwright has the browser copy every WebSocket frame to it, which no user's page pays for. */
function stopWatchingNetwork(page: Page): Promise<void> {
  return (page as unknown as Driver)._connection
    .toImpl(page)
    .delegate._mainFrameSession._client.send("Network.disable");
}

function report(name: string, samples: number[]): void {
  if (samples.length === 0) return console.log(`${name}: no samples`);
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1]!.toFixed(0);
  console.log(`${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, worst ${at(1)} ms (${sorted.length} samples)`);
}

/** Milliseconds from the event that `act` causes until the terminal shows `#n`, or a higher number. */
async function untilPainted(page: Page, event: string, id: string, n: number, act: () => Promise<void>) {
  const armed = await page.evaluateHandle(
    ([type, id, n]) => {
      const rows = () => document.querySelector(`[data-pane="${id}"] .xterm-rows`)?.textContent ?? "";
      const ms = new Promise<number>((done) => {
        const start = ({ timeStamp }: Event) => {
          // A ResizeObserver runs after all of a frame's animation callbacks, xterm.js's among them.
          const beforePaint = new ResizeObserver(() => {
            beforePaint.disconnect();
            if (![...rows().matchAll(/#(\d+)/g)].some((found) => Number(found[1]) >= n))
              return void requestAnimationFrame(frame);
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => (done(performance.now() - timeStamp), port1.close());
            port2.postMessage(null);
          });
          const frame = () => beforePaint.observe(document.body);
          requestAnimationFrame(frame);
        };
        addEventListener(type, start, { capture: true, once: true });
      });
      return { ms };
    },
    [event, id, n] as const,
  );
  await act();
  const ms = await armed.evaluate(({ ms }) => ms);
  await armed.dispose();
  return ms;
}

test(`switching among ${terminals} busy terminals`, async () => {
  const berth = await startBerth();
  const first = await berth.start("start", "cat");
  const page = await openPage(berth);
  await stopWatchingNetwork(page);
  await fitted(berth, page, first);
  const { cols, rows } = await berth.show(first);

  // Each has a full scrollback, and goes on printing ten coloured lines a second.
  const line = String.raw`\033[32mok\033[0m terminal %s: compiling the next module of the project, step #%d\n`;
  const script = `exec 3<> <(:); while printf '${line}' $0 $((++n)); do ((n < 10100)) || read -t 0.1 -u 3; done`;
  const ids: string[] = [];
  for (let i = 0; i < terminals; i++) {
    ids.push((await berth.call("terminal.new", { command: ["bash", "-c", script, `T${i}`], cols, rows })).id);
  }
  await expect.poll(() => berth.read(ids.at(-1)!)).toMatch(/#\d{5}/);

  const kept: number[] = [];
  const released: number[] = [];
  const switchTo = async (turn: number) => {
    const id = ids[turn % terminals]!;
    // The row must show output that is no older than the click, not what it showed when it was hidden.
    const step = Number(/#(\d+)\s*$/.exec(await berth.read(id))![1]);
    const { x, y, hasView } = await page.evaluate((id) => {
      const row = document.querySelector(`[data-tab="${id}"]`)!;
      row.scrollIntoView({ block: "nearest" });
      const { x, y } = row.getBoundingClientRect();
      return { x, y, hasView: window.berth.xterm(id) !== undefined };
    }, id);
    (hasView ? kept : released).push(
      await untilPainted(page, "click", id, step, () => page.mouse.click(x + 60, y + 12)),
    );
  };
  const cdp = await page.context().newCDPSession(page);
  const memory = async (switches: number) => {
    await cdp.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await cdp.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners } = await cdp.send("Memory.getDOMCounters");
    const mb = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;
    const held = `heap ${mb(usedSize)}, buffers ${mb(backingStorageSize)}, ${nodes} nodes, ${jsEventListeners} listeners`;
    console.log(`memory after ${switches} switches: ${held}`);
  };

  // A view that was never made is in the same state as one that was released.
  for (let turn = 0; turn < terminals; turn++) await switchTo(turn);

  report("switch to a released view", released);
  await memory(0);
  for (let turn = 0; turn < switches; turn++) {
    await switchTo(turn);
    if ((turn + 1) % (switches / 4) !== 0) continue;
    await memory(turn + 1);
    report("switch to a kept view, so far", kept);
  }
  await expectUncharged(berth);
});

test("Ctrl+C during a flood", async () => {
  const berth = await startBerth();
  berth.write(".bashrc", String.raw`PS1='prompt #$((++n))> '`);
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await stopWatchingNetwork(page);
  await fitted(berth, page, id);
  await shows(page, id, "#1>");

  const samples: number[] = [];
  for (let round = 2; round <= 21; round++) {
    await berth.call("terminal.send", { terminal: id, enter: true, text: "yes $(seq -s ' ' 30)" });
    await page.waitForTimeout(1000);
    await page.keyboard.down("Control");
    samples.push(await untilPainted(page, "keydown", id, round, () => page.keyboard.press("c")));
    await page.keyboard.up("Control");
    await page.waitForTimeout(700);
  }
  report("Ctrl+C until the prompt is painted", samples);
  await expectUncharged(berth);
});
