// What the page decides for macOS. Chromium stands in for its web view, whose events are replayed.
import { expect, test } from "vitest";
import { openPage, recorder, shows, startBerth } from "./harness";

const userAgent = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15";

async function openOnMac() {
  const berth = await startBerth();
  const id = await berth.start("keys", recorder("keys"));
  const page = await openPage(berth, { userAgent });
  await shows(page, id, "ready");
  return { berth, page };
}

test("Option with an arrow moves by a word", async () => {
  const { berth, page } = await openOnMac();
  for (const key of ["Alt+ArrowLeft", "Alt+ArrowRight", "Alt+Shift+ArrowLeft"]) await page.keyboard.press(key);
  await expect.poll(() => berth.file("keys")).toBe("\x1bb\x1bf\x1b[1;4D");
});

test("Korean, which is typed by replacing, arrives as whole syllables", async () => {
  const { berth, page } = await openOnMac();
  const type = (steps: string) =>
    page.evaluate((steps) => {
      for (const step of steps.split(" ")) {
        const inputType = step.startsWith("+") ? "insertText" : "insertReplacementText";
        const init = { bubbles: true, composed: true };
        document.activeElement!.dispatchEvent(
          new InputEvent("input", { ...init, inputType, data: step.replace("+", "") }),
        );
        document.activeElement!.dispatchEvent(new KeyboardEvent("keydown", { ...init, keyCode: 229 }));
      }
    }, steps);
  await type("+ㅎ 하 한 +ㄱ 그 글 글");
  await page.keyboard.press("Space");
  await type("+ㄱ 가 간 가나 낭");
  await page.keyboard.press("Enter");
  const edited = () =>
    [...berth.file("keys")].reduce((line, key) => (key === "\x7f" ? line.slice(0, -1) : line + key), "");
  await expect.poll(edited).toBe("한글 가낭\r");
});

test("Cmd+Z is a text field's while that has the keys, and else undoes a close", async () => {
  const { berth, page } = await openOnMac();
  await berth.start("stays");
  await page.keyboard.press("Meta+w");
  await page.getByRole("button", { name: "Undo" }).waitFor();
  await page.keyboard.press("Meta+f");
  const field = page.getByRole("search").locator("input");
  const leftToTheField = await field.evaluate((input) =>
    input.dispatchEvent(
      new KeyboardEvent("keydown", { key: "z", code: "KeyZ", metaKey: true, bubbles: true, cancelable: true }),
    ),
  );
  expect(leftToTheField).toBe(true);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Meta+z");
  await page.getByRole("button", { name: "Undo" }).waitFor({ state: "detached" });
  expect((await berth.call("terminal.list", {})).filter(({ closing_at }) => !closing_at)).toHaveLength(2);
});
