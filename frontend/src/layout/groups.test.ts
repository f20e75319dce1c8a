import fc from "fast-check";
import { expect, test } from "vitest";
import { changeTab, moveBeside, reorder, setFolded } from "./edit";
import { gather, groupTabs, inOrder, inStacks, movingParts } from "./groups";
import { reconcile, type Layout, type Row } from "./layout";

const rows: Row[] = [
  { id: "web", project: "/p", worktree: "/a", duty: {} },
  { id: "main", project: "/p", shell: true },
  { id: "b", project: "/p", worktree: "/b" },
  { id: "shell", project: "/p", worktree: "/a", shell: true },
  { id: "a", project: "/p", worktree: "/a", duty: { first: true } },
  { id: "c", project: "/p", worktree: "/c" },
];
const attempts = { "/a": "task", "/c": "task" };
const byId = new Map(rows.map((row) => [row.id, row]));
const first = reconcile(null, rows);
const group = (layout: Layout) => groupTabs(layout, byId, attempts);
const stacks = (layout: Layout) => group(layout).flatMap((one) => one.stacks.map((stack) => inStacks([stack]).join()));

test("a worktree's tabs stand together behind its agent, and attempts side by side", () => {
  expect(stacks(first)).toEqual(["a,web,shell", "c", "main", "b"]);
  const folded = (layout: Layout) => group(layout)[0]?.stacks.map((stack) => stack.folded);
  expect(folded(first)).toEqual([true, false, false, false]);
  expect(folded(reconcile(setFolded(first, "/a", false), rows))).toEqual([false, false, false, false]);
  expect(reconcile(setFolded(first, "/gone", false), rows).unfolded).toBeUndefined();
});

test("no fold holds a pinned tab, or a split with another worktree's terminal", () => {
  expect(stacks(changeTab(first, "shell", { pinned: true }))).toEqual(["shell", "a,web", "c", "main", "b"]);
  expect(stacks(moveBeside(first, "b", "shell", "right"))).toEqual(["a,web", "c", "main", "shell,b"]);
});

test("a tab moves within its worktree, a worktree within its attempts, and those as one", () => {
  const layout = gather(first, byId, group(first));
  const put = (moved: string, target: string) =>
    stacks(reorder(layout, ...movingParts(group(layout), moved, target), true));
  expect(put("web", "shell")).toEqual(["a,shell,web", "c", "main", "b"]);
  expect(put("a", "c")).toEqual(["c", "a,web,shell", "main", "b"]);
  expect(put("a", "main")).toEqual(["main", "a,web,shell", "c", "b"]);
  expect(put("b", "web")).toEqual(["a,web,shell", "c", "b", "main"]);
});

test("gathering moves nothing that is seen, and then no closing moves a worktree", () => {
  const shuffled = fc.shuffledSubarray(rows, { minLength: rows.length });
  const check = (order: Row[], closed: Row) => {
    const layout = reconcile(null, order);
    const gathered = gather(layout, byId, group(layout));
    expect(inOrder(group(gathered))).toEqual(inOrder(group(layout)));
    const left = rows.filter((row) => row !== closed);
    const places = (of: Layout) => group(of).flatMap((one) => one.stacks.map(({ worktree }) => worktree));
    const after = places(reconcile(gathered, left));
    expect(after).toEqual(places(layout).filter((place) => after.includes(place)));
  };
  fc.assert(fc.property(shuffled, fc.constantFrom(...rows), check), { seed: 13, numRuns: 200 });
});
