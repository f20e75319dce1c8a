import { expect, test } from "vitest";
import { expectUncharged, openPage, recorder, shows, startBerth } from "./harness";

test("each key arrives once, though the host is killed under the typing", async () => {
  const berth = await startBerth();
  const id = await berth.start("keys", recorder("keys"));
  const page = await openPage(berth);
  await shows(page, id, "ready");
  let typed = "";
  for (let kill = 0; kill < 2; kill++) {
    const text = Array.from({ length: 40 }, (_, i) => `${kill}.${i} `).join("");
    const typing = page.keyboard.type(text, { delay: 5 });
    await expect.poll(() => berth.file("keys").length, { interval: 5 }).toBeGreaterThan(typed.length + 10);
    await berth.signalHost("SIGKILL");
    await typing;
    await expect.poll(() => berth.file("keys")).toBe((typed += text));
  }
  await expectUncharged(berth);
});

test("keys that waited for one run never reach the next, and the page says so", async () => {
  const berth = await startBerth();
  const id = await berth.start("keys", recorder("keys"));
  let cut = () => Promise.resolve();
  let away = false;
  const page = await openPage(berth, {
    prepare: (page) =>
      page.routeWebSocket(/\/v1\/view/, (socket) => {
        if (away) return void socket.close();
        socket.connectToServer();
        cut = () => socket.close();
      }),
  });
  await shows(page, id, "ready");
  away = true;
  await cut();
  await page.keyboard.type("touch OOPS\n");
  await berth.call("terminal.restart", { terminal: id });
  await expect.poll(() => berth.read(id)).toMatch(/ready[^]*ready/);
  away = false;
  await page.getByText(/^keys: .*not/).waitFor();
  await page.keyboard.type("next");
  await expect.poll(() => berth.file("keys")).toBe("next");
});
