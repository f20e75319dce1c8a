import { expect, test } from "vitest";
import { bestFirst } from "./match";

const things = [
  { label: "worker-10", words: "shop bash" },
  { label: "worker-1", words: "shop bash" },
  { label: "worker-1 logs", words: "blog bash" },
  { label: "Quit and stop all" },
  { label: "Split right" },
  { label: "Café", words: "shop claude" },
];

test.each([
  ["worker-1", ["worker-1", "worker-1 logs", "worker-10"]],
  ["blog worker", ["worker-1 logs"]],
  ["worker blog", ["worker-1 logs"]],
  ["right split", ["Split right"]],
  ["splt rgt", ["Split right"]],
  ["sr", ["Split right"]],
  ["CAFE", ["Café"]],
  ["undo", []],
  ["(", []],
])("%s finds %j", (query, labels) => {
  expect(bestFirst(things, query, (thing) => thing).map(({ label }) => label)).toEqual(labels);
});
