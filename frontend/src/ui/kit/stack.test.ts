import { expect, test } from "vitest";
import { indexKeys, keepPlace, topsOf } from "./stack";

/** Each letter is an item 10 high. */
function stack(letters: string) {
  const items = [...letters].map((key) => ({ key, height: 10 }));
  return { items, indexes: indexKeys(items), tops: topsOf(items, new Map()) };
}

test.each([
  ["items come in above", "XYabcdefghij", undefined, 55],
  ["items come in below the top edge", "abcdXYefghij", undefined, 35],
  ["items come in above the one with the keys", "abcdXYefghij", "f", 55],
  ["the one with the keys is out of sight", "abcdXYefghij", "j", 35],
  ["the first in sight goes", "abcefghij", undefined, 25],
  ["all in sight are replaced", "XabcDEFGhij", undefined, 45],
  ["too few are left", "ab", undefined, 0],
])("a view keeps its place when %s", (_, after, focused, top) => {
  expect(keepPlace(stack("abcdefghij"), stack(after), { top: 35, height: 30, focused })).toBe(top);
});
