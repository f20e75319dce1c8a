import { expect, test } from "vitest";
import { joinWords, splitWords } from "./words";

test("a command line is read as it is typed", () => {
  expect(splitWords(` C:\\bin\\a.exe  --title="Hi there" '$x "y"' it's `)).toEqual([
    "C:\\bin\\a.exe",
    "--title=Hi there",
    '$x "y"',
    "it's",
  ]);
});

test("any arguments survive being shown and saved", () => {
  const words = ["plain", "", "two words", `"`, "it's", `a "b" 'c'`, "\\"];
  expect(splitWords(joinWords(words))).toEqual(words);
});
