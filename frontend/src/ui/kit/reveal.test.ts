import { expect, test } from "vitest";
import { reveal } from "./reveal";

const shown = (text: string) =>
  reveal(text)
    .map((piece) => (piece.hidden ? `[${piece.text}]` : piece.text))
    .join("");

test("what could hide or reorder text gets a name", () => {
  expect(shown("rm -rf ~\r\x1b[2Kls")).toBe("rm -rf ~[CR][ESC][2Kls");
  expect(shown("a\u202eb\u2066\u200b\u00a0\u2028\u3164\u{e0041}\x9b\ud800")).toBe(
    "a[U+202E]b[U+2066][U+200B][U+00A0][U+2028][U+3164][U+E0041][U+009B][U+D800]",
  );
});

test("ordinary text in any script stays as it is", () => {
  const text = "echo 'é 漢字 שלום 🚀'\n\tdone";
  expect(reveal(text)).toEqual([{ text, hidden: false }]);
});

test("an emoji stays whole, and its marks hide nothing elsewhere", () => {
  const text = "⚠\ufe0f 👩🏽\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم";
  expect(shown(text)).toBe(text);
  expect(shown("r\u200dm\ufe0f ⚠\ufe0f\ufe0f 🚀\u200dx")).toBe("r[U+200D]m[U+FE0F] ⚠\ufe0f[U+FE0F] 🚀[U+200D]x");
});
