import { expect, test } from "vitest";
import { belongsToPrograms, bindings, displayKey, normalize, shortcutOf } from "./keys";

const press = { ctrlKey: true, altKey: false, shiftKey: true, metaKey: false };

test("a shortcut has one spelling", () => {
  expect(normalize("shift + control+t", false)).toBe("Ctrl+Shift+T");
  expect(normalize("Mod+pagedown", false)).toBe("Ctrl+Shift+PageDown");
  expect(displayKey(normalize("Mod+Shift+D", true), true)).toBe("⇧⌘D");
});

test.each([
  ["US", "T", "KeyT", "Ctrl+Shift+T"],
  ["Dvorak", "T", "KeyK", "Ctrl+Shift+T"],
  ["Russian", "Е", "KeyT", "Ctrl+Shift+T"],
  ["US", "}", "BracketRight", "Ctrl+Shift+]"],
])("in the %s layout, %s spells its shortcut", (_, key, code, shortcut) => {
  expect(shortcutOf({ ...press, key, code })).toBe(shortcut);
});

test.each(["Ctrl+C", "Ctrl+W", "Ctrl+R", "Esc", "Shift+Tab", "A"])("%s cannot be bound", (key) => {
  expect(belongsToPrograms(key)).toBe(true);
  expect(bindings([{ id: "a", key: "Mod+A" }], { a: key }, false).get("a")).toBe("Ctrl+Shift+A");
});

test("the user's keys win over the defaults, and an empty one unbinds", () => {
  const commands = ["a", "b", "c"].map((id) => ({ id, key: `Mod+${id}` }));
  expect([...bindings(commands, { b: "Ctrl+Shift+A", c: "" }, false)]).toEqual([["b", "Ctrl+Shift+A"]]);
});
