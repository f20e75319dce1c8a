import { expect, test } from "vitest";
import type { Project } from "../../api/wire";
import { requestsOf, suggestBranch, type Draft } from "./plan";

const project: Project = { folder: "/shop", project: "/shop", branch: "main", branches: ["main"], occupied: [] };
const draft: Draft = {
  folder: "/shop",
  agents: ["claude"],
  count: 1,
  prompt: "Fix the login",
  worktree: false,
  branch: "",
  base: "",
};

test("several agents each get a worktree, wherever one can be made", () => {
  const both = { ...draft, agents: ["claude", "codex"] };
  const branches = (d: Draft, p = project) => requestsOf(d, p).map(({ worktree }) => worktree);
  expect(branches(draft)).toEqual([undefined]);
  expect(branches({ ...draft, worktree: true, branch: " my fix " })).toEqual(["my-fix"]);
  expect(branches(both)).toEqual(["fix-login-claude", "fix-login-codex"]);
  expect(branches({ ...draft, count: 2 })).toEqual(["fix-login-1", "fix-login-2"]);
  expect(branches({ ...both, count: 2, branch: "x" })).toEqual(["x-claude-1", "x-claude-2", "x-codex-1", "x-codex-2"]);
  expect(branches(both, { ...project, no_worktree: "no git" })).toEqual([undefined, undefined]);
});

test("a suggested branch is new, and valid for any prompt", () => {
  expect(suggestBranch(draft, ["Fix-login", "fix-login-2/x"])).toBe("fix-login-3");
  expect(suggestBranch({ ...draft, agents: ["a", "b"] }, ["fix-login-b"])).toBe("fix-login-2");
  expect(suggestBranch({ ...draft, prompt: "--$(!) ..." }, [])).toBe("work");
  expect(suggestBranch({ ...draft, prompt: "修正 `login`" }, [])).toBe("修正-login");
});

test("the prompt goes whole, and its start names the tab", () => {
  const prompt = "Make\tthe checkout page work without any JavaScript\n\n'at all'\n";
  expect(requestsOf({ ...draft, prompt }, project)).toMatchObject([
    { prompt, name: "Make the checkout page work without any…" },
  ]);
});

test("a base goes only with a branch that is new", () => {
  const based = { ...draft, worktree: true, base: " release " };
  expect(requestsOf(based, project)[0]?.base).toBe("release");
  expect(requestsOf({ ...based, branch: "main" }, project)[0]?.base).toBeUndefined();
  expect(requestsOf({ ...based, worktree: false }, project)[0]?.base).toBeUndefined();
});

test.each([
  ["Add coupon codes to the cart. Then write tests for them.", "Add coupon codes to the cart"],
  ["Hello. Add coupon codes to the cart, and write tests.", "Hello. Add coupon codes to the cart,…"],
  ["Mend the totals, e.g. in the cart and on the invoice", "Mend the totals, e.g. in the cart and…"],
])("a tab is named after the start of %s", (prompt, name) => {
  expect(requestsOf({ ...draft, prompt }, project)[0]?.name).toBe(name);
});
