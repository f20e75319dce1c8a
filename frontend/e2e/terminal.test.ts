import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  allText,
  cellAt,
  enter,
  expectUncharged,
  fitted,
  focused,
  openPage,
  pane,
  recorder,
  runCommand,
  select,
  shows,
  startBerth,
} from "./harness";

async function openRecorder(modes = "", config?: string) {
  const berth = await startBerth({ config });
  const id = await berth.start("keys", recorder("keys", modes));
  const page = await openPage(berth);
  await shows(page, id, "ready");
  const received = (text: string) => expect.poll(() => berth.file("keys")).toBe(text);
  return { berth, id, page, received };
}

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("Control+Shift+V");
}

const bracketed = String.raw`\033[?2004h`;

test("a hidden tab gets no resize, and misses no output", async () => {
  const berth = await startBerth();
  const id = await berth.start("printer", "read; trap 'echo resized' WINCH; echo armed; read; seq 3000; cat");
  const other = await berth.start("other");
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  await shows(page, id, "armed");

  await select(page, other);
  const size = page.viewportSize()!;
  for (const viewport of [{ width: 800, height: 500 }, size]) {
    await page.setViewportSize(viewport);
    await fitted(berth, page, other);
  }
  await berth.cli("send", id, "--enter", "");
  await berth.cli("wait", id, "--text", "3000");
  await select(page, id);
  await shows(page, id, "3000");
  const text = await allText(page, id);
  expect(text.trim()).toBe(["armed", "", ...Array.from({ length: 3000 }, (_, i) => i + 1)].join("\n"));
});

test("a view that falls behind a flood is redrawn without a blank frame, uncharged", async () => {
  const berth = await startBerth();
  const id = await berth.start(
    "flood",
    "echo first; read; until [ -e stop ]; do yes a flood | head -n 500000; done; echo over; cat",
  );
  const page = await openPage(berth);
  let snapshots = 0;
  await shows(page, id, "first");
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Network.enable");
  cdp.on("Network.webSocketFrameReceived", ({ response }) => {
    if (response.opcode === 1 && response.payloadData.includes('"snapshot"')) snapshots++;
  });
  const frames = await page.evaluateHandle((id) => {
    const seen = { drawn: 0, blank: 0 };
    // A ResizeObserver runs after every animation callback of a frame, and just before it is painted.
    const observer = new ResizeObserver(() => {
      seen[window.berth.drawn(id).join("").trim() ? "drawn" : "blank"]++;
    });
    const frame = () => {
      observer.disconnect();
      observer.observe(document.body);
      // Slow frames make the view fall behind on any machine.
      for (const start = performance.now(); performance.now() - start < 50;);
      requestAnimationFrame(frame);
    };
    frame();
    return seen;
  }, id);
  await page.keyboard.press("Enter");
  await expect.poll(() => snapshots).toBeGreaterThan(5);
  berth.write("stop", "");
  await shows(page, id, "over");
  const { drawn, blank } = await frames.jsonValue();
  expect(drawn).toBeGreaterThan(0);
  expect(blank).toBe(0);
  await expectUncharged(berth);
});

test("a query gets one reply with two views, and the colours are the theme's", async () => {
  const berth = await startBerth();
  const id = await berth.start("asker", `read; ${recorder("keys", String.raw`\033[H\033[6n\033]11;?\007`)}`);
  const other = await openPage(berth, { colorScheme: "light" });
  const page = await openPage(berth, { colorScheme: "light" });
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  for (const viewer of [page, other]) await shows(viewer, id, "ready");
  await other.keyboard.press("x");
  await page.keyboard.press("x");
  await expect.poll(() => berth.file("keys")).toMatch(/^\x1b\[1;1R\x1b\]11;rgb:fdfd\/fdfd\/fcfc(\x07|\x1b\\)xx$/);
});

test("the view puts the cursor after emoji where the host does", async () => {
  const { id, page, berth } = await openRecorder("\u{1F680}\u2714\uFE0F\u{1FAE0}" + String.raw`\033[6n`);
  const x = await page.evaluate((id) => window.berth.xterm(id)!.buffer.active.cursorX, id);
  await expect.poll(() => berth.file("keys")).toBe(`\x1b[1;${x - "ready".length + 1}R`);
});

test("keys that shells and agents need reach them", async () => {
  const { page, received } = await openRecorder();
  for (const key of ["Control+c", "Control+w", "Control+r", "Control+t", "Control+v", "Alt+b", "Tab", "Escape"]) {
    await page.keyboard.press(key);
  }
  await received("\x03\x17\x12\x14\x16\x1bb\t\x1b");
});

test.each([
  ["a plain program gets Enter", "", "\r"],
  ["a program that asked for the kitty keyboard gets its code", String.raw`\033[>1u`, "\x1b[13;2u"],
])("on Shift+Enter %s", async (_, modes, bytes) => {
  const { berth, id, page, received } = await openRecorder(modes);
  // Rows reach the page in order, so the mode has arrived once a later name has.
  await berth.cli("rename", id, "renamed");
  await pane(page, id).getByText("renamed").waitFor();
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.press("x");
  await received(`${bytes}x`);
});

test("text composed with an IME is sent once", async () => {
  const { page, received } = await openRecorder();
  const cdp = await page.context().newCDPSession(page);
  let sent = "";
  for (const steps of [
    ["ㅎ", "하", "한"],
    ["ㄱ", "그", "글"],
    ["n", "ni", "nih", "你好"],
  ]) {
    for (const text of steps) {
      await cdp.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Process", windowsVirtualKeyCode: 229 });
      await cdp.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }
    await cdp.send("Input.insertText", { text: steps.at(-1)! });
    await received((sent += steps.at(-1)!));
  }
  await page.keyboard.press("Enter");
  await received("한글你好\r");
});

test("a paste of 1 MiB reaches a slow raw-mode reader whole", async () => {
  const berth = await startBerth();
  const reader = "for i in $(seq 64); do dd bs=16384 count=1 iflag=fullblock status=none; sleep 0.02; done | sha256sum";
  const id = await berth.start("reader", `stty raw -echo; printf 'ready\\r\\n'; ${reader}; cat`);
  const page = await openPage(berth);
  await shows(page, id, "ready");
  const text = Array.from({ length: 1 << 17 }, (_, i) => `${String(i).padStart(6, "0")}é`).join("");
  expect(Buffer.byteLength(text)).toBe(1 << 20);
  await paste(page, text);
  await shows(page, id, createHash("sha256").update(text).digest("hex"));
});

test("a paste over the limit is refused whole", async () => {
  const { page, received } = await openRecorder();
  await paste(page, "x".repeat(5 << 20));
  await page.getByText("Nothing was pasted").waitFor();
  await page.keyboard.press("y");
  await received("y");
});

test("pasting several lines asks first, where the program has not asked for brackets", async () => {
  const { id, page, received } = await openRecorder();
  for (const answer of ["Escape", "Enter"]) {
    await paste(page, `${answer}\ntwo`);
    await page.getByRole("dialog").getByText("Paste 2 lines?").waitFor();
    await page.keyboard.press(answer);
    await expect.poll(() => focused(page)).toBe(id);
  }
  await received("Enter\rtwo");
});

test("a bracketed paste needs no question, and cannot close its own brackets", async () => {
  const { page, received } = await openRecorder(bracketed);
  await page.evaluate(() => navigator.clipboard.writeText("one\x1b[201~\ntwo"));
  await page.keyboard.press("Shift+Insert");
  await received("\x1b[200~one[201~\rtwo\x1b[201~");
});

test("a pasted image becomes the path of a saved file", async () => {
  const { berth, page } = await openRecorder();
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(4, 4);
    canvas.getContext("2d")!.fillRect(0, 0, 2, 2);
    await navigator.clipboard.write([new ClipboardItem({ "image/png": await canvas.convertToBlob() })]);
  });
  await page.keyboard.press("Control+Shift+V");
  await expect.poll(() => berth.file("keys")).toMatch(/\.png $/);
  expect(readFileSync(berth.file("keys").trim()).subarray(1, 4).toString()).toBe("PNG");
});

test("dropped files become quoted paths", async () => {
  const { id, page, received } = await openRecorder();
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.setData("text/uri-list", "file:///tmp/plain.txt\r\nfile:///tmp/it's%20$HOME.txt");
    return data;
  });
  await pane(page, id).locator("[data-keys]").dispatchEvent("drop", { dataTransfer });
  await received(String.raw`/tmp/plain.txt '/tmp/it'\''s $HOME.txt' `);
});

test("a selection is copied", async () => {
  const { id, page } = await openRecorder();
  await page.mouse.dblclick(...(await cellAt(page, id, 1, 0)));
  await page.keyboard.press("Control+Shift+C");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("ready");
});

test("Ctrl+click opens a URL, and a file at its line", async () => {
  const config = '[editor]\ncommand = "editor {file} {line} {column}"\n';
  const berth = await startBerth({ config, scripts: { editor: 'echo "$@" > ~/opened' } });
  const file = berth.write("src/main.go", "package main\n");
  const routed = "app/(shop)/[id]/page.tsx";
  const routedFile = berth.write(routed, "\n");
  berth.write("opened", "");
  const url = `${berth.endpoint.url}/?from=link`;
  const id = await berth.start(
    "links",
    `echo '${url}'; echo '字 src/main.go:12:5: undefined'; echo '${routed}:3'; cat`,
  );
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await shows(page, id, "undefined");
  const follow = async (row: number, hint: string) => {
    await page.mouse.move(...(await cellAt(page, id, 7, row)));
    await page.locator(`[title="Ctrl+click to open ${hint}"]`).waitFor();
    await page.keyboard.down("Control");
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.up("Control");
  };
  await follow(1, "src/main.go:12:5");
  await expect.poll(() => berth.file("opened")).toBe(`${file} 12 5\n`);
  await follow(2, `${routed}:3`);
  await expect.poll(() => berth.file("opened")).toBe(`${routedFile} 3 1\n`);
  const [opened] = await Promise.all([page.context().waitForEvent("page"), follow(0, url)]);
  await opened.waitForURL(url);
});

test("zoom and settings apply live, without a remount", async () => {
  const berth = await startBerth();
  const id = await berth.start("shell");
  const page = await openPage(berth);
  await fitted(berth, page, id);
  const cols = async () => (await berth.show(id)).cols;
  const usual = await cols();
  await page.keyboard.press("Control+=");
  await expect.poll(cols).toBeLessThan(usual);
  await runCommand(page, "Usual text size");
  await expect.poll(cols).toBe(usual);

  await berth.call("settings.set", { values: { "appearance.theme": "light", "appearance.font_size": 10 } });
  await expect.poll(cols).toBeGreaterThan(usual);
  expect(await page.evaluate((id) => window.berth.xterm(id)!.options.theme?.background, id)).toBe("#fdfdfc");
  await enter(page, "echo $COLUMNS");
  await shows(page, id, `\n${await cols()}\n`);
  await expectUncharged(berth);
});

test("a program copies only from the terminal that has the keys, while the setting allows, and never reads", async () => {
  const berth = await startBerth();
  const script = String.raw`stty -echo; while read -r word; do printf '\033]52;c;%s\a\033]52;c;?\a%s.\n' $(printf $word | base64) "$word"; done`;
  const [first, second] = [await berth.start("first", script), await berth.start("second", script)];
  await berth.call("layout.set", {
    tabs: [{ root: { direction: "row", panes: [{ terminal: first }, { terminal: second }] } }],
  });
  const page = await openPage(berth);
  await expect.poll(() => focused(page)).toBe(first);
  await fitted(berth, page, second);
  const copied = async (id: string, word: string) => {
    await berth.cli("send", id, "--enter", word);
    await shows(page, id, `${word}.`);
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await copied(first, "café");
  await page.getByText("The program copied text").waitFor();
  expect(await copied(second, "unfocused")).toBe("café");

  await berth.call("settings.set", { values: { "terminal.copy_from_programs": false } });
  await berth.cli("rename", first, "renamed");
  await pane(page, first).getByText("renamed").waitFor();
  expect(await copied(first, "forbidden")).toBe("café");
  // A reply to the read would have been the start of the next word.
  expect(await berth.read(first)).toMatch(/^café\.\nforbidden\.\s*$/);
});

test("a program learns the size of a cell in pixels", async () => {
  const berth = await startBerth();
  const id = await berth.start("asker", `read; ${recorder("keys", String.raw`\033[16t`)}`);
  const page = await openPage(berth);
  await fitted(berth, page, id);
  await page.keyboard.press("Enter");
  await shows(page, id, "ready");
  const [cell, next] = [await cellAt(page, id, 0, 0), await cellAt(page, id, 1, 1)];
  const [width, height] = next.map((at, i) => Math.round(at - cell[i]!));
  await expect.poll(() => berth.file("keys")).toBe(`\x1b[6;${height};${width}t`);
});

test("a screen reader is given the screen, and each key is still sent once", async () => {
  const { id, page, received } = await openRecorder("", "[appearance]\nscreen_reader = true\n");
  await pane(page, id).getByRole("listitem").getByText("ready").waitFor({ state: "attached" });
  await page.keyboard.type("aB ");
  await page.keyboard.press("ArrowUp");
  await received("aB \x1b[A");
});
