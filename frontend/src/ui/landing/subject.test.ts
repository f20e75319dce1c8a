import { expect, test } from "vitest";
import { subjectOf } from "./subject";

test.each([
  ["add-coupon-codes-cart", "add coupon codes to the cart.", "Add coupon codes to the cart"],
  ["round-prices-whole-cents-codex", "Round prices to whole cents. Keep the tests.", "Round prices to whole cents"],
  ["fix-cart-js-e", "Fix cart.js, e.g. its total\n\nIt is wrong.", "Fix cart.js, e.g. its total"],
  ["make-it-much-much", `Make it ${"much ".repeat(20)}faster`, `Make it${" much".repeat(12)}…`],
  ["fix-login", "Look around first", undefined],
  ["", "!", undefined],
])("the branch %s and its prompt make a whole subject", (branch, prompt, subject) => {
  expect(subjectOf(branch, ["hello", prompt])).toBe(subject);
});
