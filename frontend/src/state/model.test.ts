import { expect, test } from "vitest";
import type { Event, Terminal } from "../api/wire";
import { inOrder } from "../layout/groups";
import { applyEvent, emptyModel, type Model } from "./model";
import { nameOf } from "./names";

const row = (id: string, rest: Partial<Terminal> = {}) => ({ id, project: "/p", ...rest }) as Terminal;
const after = (...events: Event[]) => events.reduce(applyEvent, emptyModel);
const three: Event = { full: true, terminals: [row("10"), row("2"), row("9")] };

test("rows stand oldest first, and the first takes an empty selection", () => {
  const model = after(three);
  expect(inOrder(model.groups)).toEqual(["2", "9", "10"]);
  expect(model.selected).toBe("2");
  expect(applyEvent(model, { terminals: [row("11")] }).selected).toBe("2");
});

test("the selection passes to the next tab, or else the one before, or else to none", () => {
  const model = { ...after(three), selected: "9" };
  expect(applyEvent(model, { removed: ["9"] }).selected).toBe("10");
  expect(applyEvent(model, { removed: ["9", "10"] }).selected).toBe("2");
  expect(applyEvent(model, { full: true }).selected).toBeNull();
});

test("the selection stays within a split", () => {
  const layout = { tabs: [{ root: { panes: [{ terminal: "2" }, { terminal: "9" }] } }] };
  const model = { ...after(three, { topics: { layout } }), selected: "9" };
  expect(applyEvent(model, { removed: ["9"] }).selected).toBe("2");
});

test("the selection stays within a project", () => {
  const model = { ...after(three, { terminals: [row("11", { project: "/other" })] }), selected: "10" };
  expect(applyEvent(model, { removed: ["10"] }).selected).toBe("9");
});

test("a closing row keeps its data, and has no tab", () => {
  const model = after(three, { terminals: [row("9", { closing_at: "2030-01-01T00:00:00Z" })] });
  expect(inOrder(model.groups)).toEqual(["2", "10"]);
  expect(model.terminals.has("9")).toBe(true);
});

test("a new title redraws no tabs", () => {
  const model = after(three);
  const next = applyEvent(model, { terminals: [row("9", { title: "new" })] });
  expect(next.layout).toBe(model.layout);
  expect(next.groups).toBe(model.groups);
});

test("terminals with one name are told apart, for as long as they share it", () => {
  const names = ({ terminals }: Model) => [...terminals.values()].map(nameOf);
  const fix = (id: string, agent: string) => row(id, { name: "fix", agent });
  const two = after({ terminals: [fix("1", "claude"), fix("2", "codex")] });
  expect(names(two)).toEqual(["fix · claude", "fix · codex"]);
  expect(names(applyEvent(two, { terminals: [fix("3", "codex")] }))).toEqual(["fix · claude", "fix · #2", "fix · #3"]);
  expect(names(applyEvent(two, { removed: ["2"] }))).toEqual(["fix"]);
});
