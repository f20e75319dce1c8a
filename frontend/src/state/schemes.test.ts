import { expect, test } from "vitest";
import type { Scheme } from "../api/wire";
import { colorsOf, schemes } from "./schemes";

// As WCAG 2 defines it.
function contrast(...pair: [string, string]): number {
  const [a = 0, b = 0] = pair.map((color) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
      const value = parseInt(color.slice(1 + 2 * i, 3 + 2 * i), 16) / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0.05),
  );
  return Math.max(a / b, b / a);
}

const forms = (Object.keys(schemes) as Scheme[]).flatMap((name) => [[name, "dark"] as const, [name, "light"] as const]);

test.each(forms)("in %s, %s, text and the cursor are legible, also when selected", (scheme, theme) => {
  const { foreground, background, cursor, selection, ansi } = colorsOf(scheme, theme);
  expect(ansi.filter((color) => /^#[0-9a-f]{6}$/.test(color))).toHaveLength(16);
  expect(contrast(foreground, background)).toBeGreaterThan(4.5);
  expect(contrast(foreground, selection)).toBeGreaterThan(3);
  expect(contrast(cursor, background)).toBeGreaterThan(3);
  expect(contrast(selection, background)).toBeGreaterThan(1.2);
});

test("the user's colours replace the scheme's one by one", () => {
  const plain = colorsOf("gruvbox", "dark");
  const own = colorsOf("gruvbox", "dark", { bright_red: "#123456", background: "#000000", blue: "" });
  expect(own.ansi).toEqual(plain.ansi.with(9, "#123456"));
  expect([own.background, own.foreground, own.minimumContrast]).toEqual(["#000000", plain.foreground, 3]);
});

test("the user's background picks the form of the scheme that suits it", () => {
  const light = colorsOf("gruvbox", "light");
  const own = colorsOf("gruvbox", "dark", { background: "#ffffff" });
  expect([own.ansi, own.foreground, own.minimumContrast]).toEqual([light.ansi, light.foreground, 4.5]);
});
