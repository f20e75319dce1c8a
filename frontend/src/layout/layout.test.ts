import fc from "fast-check";
import { expect, test } from "vitest";
import { changeTab, detach, grow, moveBeside, reorder, resize } from "./edit";
import { groupTabs, inOrder } from "./groups";
import { reconcile, terminalsOf, type Layout, type Pane } from "./layout";

const seeded = { seed: 20_000, numRuns: 300 };
const ids = ["1", "2", "3", "4", "5", "6"];
const rows = ids.map((id) => ({ id, project: Number(id) % 2 ? "/odd" : "/even" }));
const id = fc.constantFrom(...ids, "gone");

const { pane } = fc.letrec((again) => ({
  pane: fc.oneof(
    { maxDepth: 4 },
    fc.record({ terminal: id, size: fc.oneof(fc.double(), fc.jsonValue()) }),
    fc.record({ direction: fc.constantFrom("row", "column", 7), panes: fc.array(again("pane"), { maxLength: 3 }) }),
    fc.jsonValue({ maxDepth: 1 }),
  ),
}));
const stored = fc.oneof(fc.jsonValue(), fc.record({ tabs: fc.array(fc.record({ root: pane, color: fc.string() })) }));

function expectSound(layout: Layout): void {
  expect(layout.tabs.flatMap((tab) => terminalsOf(tab.root)).sort()).toEqual(ids);
  const check = (pane: Pane) => {
    expect(pane.size).toBeGreaterThan(0);
    if ("terminal" in pane) return;
    expect(pane.panes.length).toBeGreaterThan(1);
    pane.panes.forEach(check);
  };
  layout.tabs.forEach((tab) => check(tab.root));
}

test("whatever is stored, each row gets exactly one place, and a second pass changes nothing", () => {
  fc.assert(
    fc.property(stored, (document) => {
      const layout = reconcile(document, rows);
      expectSound(layout);
      expect(reconcile(JSON.parse(JSON.stringify(layout)), rows)).toEqual(layout);
    }),
    seeded,
  );
});

test("a layout nested without end is rebuilt", () => {
  let root: unknown = { terminal: "1" };
  for (let i = 0; i < 50_000; i++) root = { panes: [root] };
  expectSound(reconcile({ tabs: [{ root }] }, rows));
});

test("no run of edits loses or doubles a terminal", () => {
  type Edit = (layout: Layout) => Layout;
  const side = fc.constantFrom("left", "right", "top", "bottom");
  const edit = fc.tuple(fc.nat(5), id, id, side).map(([kind, a, b, side]): Edit => {
    const edits: Edit[] = [
      (layout) => moveBeside(layout, a, b, side),
      (layout) => detach(layout, a),
      (layout) => grow(layout, a, side === "top" ? 1.25 : 0.8),
      (layout) => reorder(layout, [a], [b], side === "bottom"),
      (layout) => changeTab(layout, a, { pinned: side === "top" }),
      (layout) => resize(layout, { [a]: 30, [b]: 70 }),
    ];
    return edits[kind]!;
  });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 40, size: "max" }), (edits) => {
      const layout = edits.reduce((before, apply) => apply(before), reconcile(null, rows));
      expectSound(layout);
      expect(inOrder(groupTabs(layout, new Map(rows.map((row) => [row.id, row])))).sort()).toEqual(ids);
    }),
    seeded,
  );
});

test("a split along its own direction shares the target's room, and one across it nests", () => {
  let layout = moveBeside(reconcile(null, rows), "2", "1", "right");
  layout = moveBeside(moveBeside(layout, "3", "2", "right"), "4", "1", "top");
  expect(resize(layout, { 4: 25, 1: 75 }).tabs[0]?.root).toMatchObject({
    direction: "row",
    panes: [
      {
        direction: "column",
        size: 1,
        panes: [
          { terminal: "4", size: 25 },
          { terminal: "1", size: 75 },
        ],
      },
      { terminal: "2", size: 0.5 },
      { terminal: "3", size: 0.5 },
    ],
  });
});

test("a terminal keeps its pin and colour when it leaves a split, and when it joins one", () => {
  const look = { pinned: true, color: "red" } as const;
  const joined = moveBeside(changeTab(reconcile(null, rows), "1", look), "1", "2", "right");
  expect(joined.tabs[0]).toMatchObject(look);
  expect(detach(joined, "1").tabs.slice(0, 2)).toMatchObject([look, { root: { terminal: "1" }, ...look }]);
});
