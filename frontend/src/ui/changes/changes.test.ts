import { expect, test } from "vitest";
import { anchor, placeOf, reviewMessage, type Comment } from "./comments";
import { colour, languageOf, parseHunks } from "./syntax";

const linesOf = (hunks: string) => parseHunks(hunks).flatMap((hunk) => hunk.changes);
const comment = (part: Partial<Comment>): Comment => ({
  ...{ id: 1, path: "a.go", removed: false, line: 1, code: "", text: "why?" },
  ...part,
});

test("a comment follows its line while the file changes", () => {
  const lines = linesOf("@@ -1,1 +1,6 @@\n-x\n+x\n+new\n+new\n+new\n+x\n+y\n");
  const lineOf = (part: Partial<Comment>) => {
    const at = anchor(comment(part), lines);
    return at && placeOf(at);
  };
  expect(lineOf({ code: "x", line: 4 })).toEqual({ removed: false, line: 5, code: "x" });
  expect(lineOf({ code: "x", line: 4, removed: true })).toEqual({ removed: true, line: 1, code: "x" });
  expect(lineOf({ code: "gone" })).toBeUndefined();
});

test("the message lists written comments in the order of the code", () => {
  const comments = [
    comment({ line: 10, code: "\treturn nil", text: "Wrap it.\nTwice. " }),
    comment({ line: 2, removed: true }),
    comment({ text: " " }),
  ];
  expect(reviewMessage(comments).split("\n\n").slice(1)).toEqual([
    "a.go:2 (removed line)\nwhy?",
    "a.go:10\n> return nil\nWrap it.\nTwice.",
  ]);
});

test("lines that look like a diff's headers stay lines", () => {
  const lines = linesOf("@@ -1,2 +1,2 @@\n--- a/x\n+++ b/x\n diff --git a b\n\\ No newline at end of file\n");
  expect(lines.map(({ type, content }) => `${type} ${content}`)).toEqual([
    "delete -- a/x",
    "insert ++ b/x",
    "normal diff --git a b",
  ]);
});

test("hidden characters show, and carriage returns only where they differ", () => {
  const contents = (hunks: string) => linesOf(`@@ -1 +1 @@\n${hunks}`).map(({ content }) => content);
  expect(contents("-a\u202eb\x1b\n")).toEqual(["a‹U+202E›b‹U+001B›"]);
  expect(contents("-a\r\n+b\r\n")).toEqual(["a", "b"]);
  expect(contents("-a\r\n+a\n")).toEqual(["a␍", "a"]);
});

test("a file's name chooses its colours", () => {
  const names = ["a/b.TSX", "Makefile", "x.rs", "notes", "x.constructor", "x.extend"];
  expect(names.map(languageOf)).toEqual(["tsx", "makefile", "rust", undefined, undefined, undefined]);
  expect(JSON.stringify(colour(parseHunks("@@ -0,0 +1 @@\n+func f() {}\n"), "a.go"))).toContain("keyword");
  expect(colour(parseHunks(`@@ -0,0 +1 @@\n+${"x".repeat(5000)}\n`), "a.js")).toBeNull();
});
