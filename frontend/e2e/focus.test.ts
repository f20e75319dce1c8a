import fc from "fast-check";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  breakView,
  enter,
  focused,
  listed,
  openPage,
  pane,
  recorder,
  select,
  shows,
  startBerth,
  tab,
  type Berth,
} from "./harness";

/** A host whose every new terminal saves its input in a file named by its id. */
function startRecording(): Promise<Berth> {
  const scripts = { record: 'stty raw -echo; exec cat >> "$HOME/keys-$BERTH_TERMINAL"' };
  return startBerth({ scripts, config: '[terminal]\nshell = "record"\n' });
}

function keysOf(berth: Berth, id: string): string {
  return existsSync(join(berth.work, `keys-${id}`)) ? berth.file(`keys-${id}`) : "";
}

/** Does what a person does, never waiting for the page, and notes where each key should arrive. */
class Person {
  readonly terminals: Record<string, string> = { 1: "" };
  readonly fields: Record<string, string> = {};
  tabs = [["1"]];
  selected = "1";
  private typed = 0;

  constructor(private readonly keyboard: Page["keyboard"]) {}

  private get tab(): string[] {
    return this.tabs.find((ids) => ids.includes(this.selected))!;
  }

  private add(): string {
    this.selected = String(Object.keys(this.terminals).length + 1);
    this.terminals[this.selected] = "";
    return this.selected;
  }

  /** Letters that no terminal's name holds, and now and then one that comes without a key. */
  private word(): string {
    return `${"xyzq"[this.typed++ % 4]}${this.typed % 5 ? "" : "é"}${"jkv"[this.typed % 3]}`;
  }

  async type(): Promise<void> {
    const word = this.word();
    this.terminals[this.selected] += word;
    await this.keyboard.type(word);
  }

  private async fill(key: string, field: string, text: string, end: string): Promise<void> {
    await this.keyboard.press(key);
    this.fields[field] = (this.fields[field] ?? "") + text;
    await this.keyboard.type(text);
    await this.keyboard.press(end);
  }

  private pick(n: number): string {
    const ids = this.tabs.flat();
    return (this.selected = ids[n % ids.length]!);
  }

  private async split(): Promise<void> {
    const { tab, selected } = this;
    if (tab.length === 3) return;
    tab.splice(tab.indexOf(selected) + 1, 0, this.add());
    await this.keyboard.press("Control+Shift+D");
  }

  readonly moves = {
    tab: async () => {
      this.tabs.push([this.add()]);
      await this.keyboard.press("Control+Shift+T");
    },
    split: () => this.split(),
    next: async () => {
      this.pick(this.tabs.flat().indexOf(this.selected) + 1);
      await this.keyboard.press("Control+PageDown");
    },
    filter: (n: number) => this.fill("Control+Shift+L", "filter", `#${this.pick(n)}`, "Enter"),
    leaveFilter: () => this.fill("Control+Shift+L", "filter", this.word(), "Escape"),
    palette: (n: number) => this.fill("Control+Shift+P", "palette", `#${this.pick(n)}`, "Enter"),
    leavePalette: () => this.fill("Control+Shift+P", "palette", this.word(), "Escape"),
    find: () => this.fill("Control+Shift+F", "find", this.word(), "Escape"),
    findThenSplit: async () => {
      if (this.tab.length === 3) return;
      await this.fill("Control+Shift+F", "find", this.word(), "Enter");
      await this.split();
    },
    dialog: () => this.fill("Control+Shift+S", "search", this.word(), "Escape"),
    rename: () => this.fill("Control+Shift+R", "name", this.word(), "Enter"),
    settings: async (n: number) => {
      await this.keyboard.press("Control+,");
      await this.keyboard.press(n % 2 ? "Escape" : "Control+Shift+W");
    },
    close: async () => {
      const { selected } = this;
      const near = this.tab.length > 1 ? this.tab : this.tabs.flat();
      if (near.length === 1) return;
      this.selected = near[near.indexOf(selected) + 1] ?? near.at(-2)!;
      this.tabs = this.tabs.map((ids) => ids.filter((id) => id !== selected)).filter((ids) => ids.length > 0);
      await this.keyboard.press("Control+Shift+W");
    },
  };
}

/** Keeps all that is typed into each field of the page. */
function recordFields(): void {
  const typed: Record<string, string> = {};
  Object.assign(window, { typed });
  const places = { filter: ".sidebar-filter", palette: ".palette", find: ".find", search: ".search", name: ".row" };
  addEventListener("input", (event) => {
    const field = Object.entries(places).find(([, selector]) => (event.target as Element).closest(selector))?.[0];
    if (field) typed[field] = (typed[field] ?? "") + ((event as InputEvent).data ?? "");
  });
}

const moveNames = Object.keys(new Person(undefined as never).moves) as (keyof Person["moves"])[];
const step = fc.record({ move: fc.constantFrom(...moveNames, "tab", "close"), n: fc.nat(20), types: fc.boolean() });

// A slow host makes whole runs of commands wait behind one new terminal.
test.each([
  { seed: 1, delayMs: 0 },
  { seed: 2, delayMs: 0 },
  { seed: 3, delayMs: 300 },
])("each key reaches the selected terminal or field, once (seed $seed)", async ({ seed, delayMs }) => {
  const berth = await startRecording();
  await berth.start("");
  const page = await openPage(berth, { viewport: { width: 1500, height: 760 } });
  await page.evaluate(recordFields);
  await page.route("**/v1/terminal.new", (route) => void setTimeout(() => void route.continue(), delayMs));
  await expect.poll(() => focused(page)).toBe("1");

  const person = new Person(page.keyboard);
  for (const { move, n, types } of fc.sample(step, { seed, numRuns: 50, unbiased: true })) {
    await person.moves[move](n);
    if (types || move === "tab") await person.type();
  }
  await person.type();

  const arrived = () => Object.fromEntries(Object.keys(person.terminals).map((id) => [id, keysOf(berth, id)]));
  await expect.poll(arrived).toEqual(person.terminals);
  expect(await page.evaluate("typed")).toEqual(person.fields);
  expect(await listed(page)).toEqual(person.tabs.flat());
  expect(await focused(page)).toBe(person.selected);
});

test("keys meant for a terminal that could not start reach no other, and the person is told", async () => {
  const berth = await startRecording();
  const id = await berth.start("");
  const page = await openPage(berth);
  await expect.poll(() => focused(page)).toBe(id);
  const request = new Promise<() => Promise<void>>(
    (resolve) => void page.route("**/v1/terminal.new", (route) => resolve(() => route.abort())),
  );
  await page.keyboard.press("Control+Shift+T");
  await enter(page, "rm x");
  await (
    await request
  )();
  await page.getByText("What you typed meanwhile was not sent").waitFor();
  await page.keyboard.type("ok");
  await expect.poll(() => keysOf(berth, id)).toBe("ok");
});

test("the filter puts the best match first, lets a hidden tab be renamed, and is cleared by a pick", async () => {
  const berth = await startRecording();
  const [ten, one, other] = [await berth.start("worker-10"), await berth.start("worker-1"), await berth.start("other")];
  const page = await openPage(berth);
  await select(page, other);
  await page.keyboard.press("Control+Shift+L");
  await page.keyboard.type("worker-1");
  expect(await listed(page)).toEqual([one, ten]);

  await page.keyboard.press("Control+Shift+R");
  await enter(page, "renamed");
  await expect.poll(async () => (await berth.show(other)).name).toBe("renamed");

  await page.keyboard.press("Control+Shift+L");
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "a"]) await page.keyboard.press(key);
  await expect.poll(() => keysOf(berth, one)).toBe("a");
  expect(await page.getByLabel("Filter terminals").inputValue()).toBe("");
  expect(keysOf(berth, other)).toBe("");

  await page.keyboard.press("Control+Shift+R");
  for (const key of ["Backspace", "Enter"]) await page.keyboard.press(key);
  await expect.poll(() => tab(page, one).textContent()).toContain(`record ${one}`);
});

test("a double click does a button's work once, and leaves the keys with the terminal", async () => {
  const berth = await startRecording();
  const page = await openPage(berth);
  await page.getByRole("button", { name: "Open a shell" }).dblclick();
  await page.keyboard.type("a");
  await page.getByRole("button", { name: "New terminal", exact: true }).dblclick({ delay: 100 });
  await page.keyboard.type("b");
  await expect.poll(() => [keysOf(berth, "1"), keysOf(berth, "2")]).toEqual(["a", "b"]);
  expect(await listed(page)).toEqual(["1", "2"]);

  const ended = await berth.start("ended", "echo run >> runs");
  await tab(page, ended).click();
  await pane(page, ended).getByRole("button", { name: "Restart" }).dblclick();
  await select(page, "1");
  await page.keyboard.type("c");
  await expect.poll(() => keysOf(berth, "1")).toBe("ac");
  await expect.poll(() => berth.file("runs")).toBe("run\nrun\n");
});

test("Ctrl+6 goes to the terminal while there is no sixth tab", async () => {
  const berth = await startRecording();
  const id = await berth.start("");
  const page = await openPage(berth);
  await expect.poll(() => focused(page)).toBe(id);
  await page.keyboard.press("Control+6");
  await expect.poll(() => keysOf(berth, id)).toBe("\x1e");
});

test("after a Retry that is refused, the terminal has the keys", async () => {
  const berth = await startBerth({ config: "[recovery.view]\nmax = 0\n" });
  const id = await berth.start("recorder", recorder("keys"));
  const page = await openPage(berth);
  await shows(page, id, "ready");
  await breakView(page, id);
  await page.getByRole("button", { name: "Retry" }).click();
  await page.keyboard.type("still");
  await expect.poll(() => berth.file("keys")).toBe("still");
});

test("what is typed as a stopped shell is shown reaches its new run whole", async () => {
  const berth = await startRecording();
  const [first, second] = [await berth.start(""), await berth.start("")];
  await berth.cli("host", "stop");
  berth.url = await berth.cli("web", "--print");
  const page = await openPage(berth);
  await expect.poll(async () => (await berth.show(first)).status).toBe("running");
  await page.keyboard.press("Control+2");
  await page.keyboard.type("echo whole");
  await expect.poll(() => keysOf(berth, second)).toBe("echo whole");
});
