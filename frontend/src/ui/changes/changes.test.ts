import fc from "fast-check";
import { expect, test } from "vitest";
import type { FileChange } from "../../api/wire";
import type { Remark } from "./edits";
import { rowsOf, type Section } from "./rows";
import { colour, languageOf, parseHunks } from "./syntax";
import { joinPath, showPath } from "./words";

const linesOf = (hunks: string) => parseHunks(hunks).flatMap((hunk) => hunk.lines);
const file: FileChange = { path: "a.txt", kind: "modified", added: 1, removed: 1, bytes: 1, stamp: "s" };

// A file of 40 lines, each of which reads as its old number, with one put in after 10, and 30 taken out.
const hunks = parseHunks(
  "@@ -8,6 +8,7 @@\n 8\n 9\n 10\n+new\n 11\n 12\n 13\n@@ -27,7 +28,6 @@\n 27\n 28\n 29\n-30\n 31\n 32\n 33\n",
);
const whole = Array.from({ length: 40 }, (_, i) => `${i + 1}`).flatMap((n) =>
  n === "10" ? [n, "new"] : n === "30" ? [] : n,
);

function rows(part: Partial<Section>) {
  return rowsOf({
    file,
    diff: { stamp: "s", hunks, whole },
    folded: false,
    sideBySide: false,
    opened: [],
    remarks: [],
    ...part,
  });
}

test("however context is opened, each line shows once under its own numbers, and hunks keep theirs", () => {
  const span = fc.tuple(fc.integer({ min: 1, max: 45 }), fc.integer({ min: 1, max: 45 }));
  const holds = (opened: [number, number][], sideBySide: boolean) => {
    const all = rows({ opened, sideBySide });
    const lines = all.flatMap((row) =>
      row.kind === "line" ? [...new Set(row.lines)].flatMap((line) => line ?? []) : [],
    );
    const hidden = all.reduce(
      (sum, row) => sum + (row.kind === "bar" && row.hidden ? row.hidden[1] - row.hidden[0] + 1 : 0),
      0,
    );
    expect(lines.length + hidden).toBe(41);
    for (const { type, text, oldNumber, newNumber } of lines) {
      if (type !== "insert") expect(text).toBe(`${oldNumber}`);
      if (type !== "delete") expect(text).toBe(whole[newNumber - 1]);
    }
    expect(all.flatMap((row) => (row.kind === "bar" && row.hunk) || [])).toEqual([1, 2]);
    expect(new Set(all.map(({ key }) => key)).size).toBe(all.length);
  };
  fc.assert(fc.property(fc.array(span, { maxLength: 4 }), fc.boolean(), holds), { seed: 1, numRuns: 30 });
});

test("a comment stands below its line, in a hunk or outside one, and apart if that is gone", () => {
  const before = (part: Partial<Remark>) => {
    const remark = {
      id: "1",
      name: "1",
      path: "a.txt",
      text: "?",
      line: 1,
      code: "",
      removed: false,
      outdated: false,
      sent: false,
    };
    const all = rows({ remarks: [{ ...remark, ...part }] });
    const at = all.findIndex(({ kind }) => kind === "comment");
    const [line, comment] = [all[at - 1], all[at]];
    return line?.kind === "line" && comment?.kind === "comment" && [line.lines[0]?.text, comment.apart];
  };
  expect(before({ line: 11 })).toEqual(["new", false]);
  expect(before({ line: 30, removed: true })).toEqual(["30", false]);
  expect(before({ line: 21, code: "20" })).toEqual(["20", false]);
  expect(before({ line: 12, outdated: true })).toEqual(["11", true]);
});

test("side by side, removed lines face the added ones that follow them", () => {
  const diff = { stamp: "s", hunks: parseHunks("@@ -1,4 +1,4 @@\n-a\n-b\n+A\n c\n-d\n+D\n+E\n") };
  const pairs = rows({ diff, sideBySide: true }).flatMap((row) =>
    row.kind === "line" ? row.lines.map((line) => line?.text ?? "_").join("") : [],
  );
  expect(pairs).toEqual(["aA", "b_", "cc", "dD", "_E"]);
});

test("lines that look like a diff's headers stay lines", () => {
  const lines = linesOf("@@ -1,2 +1,2 @@\n--- a/x\n+++ b/x\n diff --git a b\n\\ No newline at end of file\n");
  expect(lines.map(({ type, text }) => `${type} ${text}`)).toEqual([
    "delete -- a/x",
    "insert ++ b/x",
    "normal diff --git a b",
  ]);
});

test("hidden characters show, and line endings only where they differ", () => {
  const texts = (hunks: string) => linesOf(`@@ -1 +1 @@\n${hunks}`).map(({ text }) => text);
  expect(texts("-a\u202eb\x1b\n")).toEqual(["a‹U+202E›b‹U+001B›"]);
  expect(texts("-a\r\n+b\r\n")).toEqual(["a", "b"]);
  expect(texts("-a\r\n+a\n")).toEqual(["a␍", "a"]);
  expect(texts("-a\n\\ No newline at end of file\n+a\n")).toEqual(["a‹no newline›", "a"]);
});

test("a file's name chooses its colours", () => {
  const names = ["a/b.TSX", "Makefile", "x.rs", "notes", "x.constructor", "x.extend"];
  expect(names.map(languageOf)).toEqual(["tsx", "makefile", "rust", undefined, undefined, undefined]);
  const last = (hunks: string, path: string) => {
    const lines = linesOf(hunks);
    return colour(lines, path)(lines.at(-1)!);
  };
  expect(JSON.stringify(last(`@@ -0,0 +1,301 @@\n${"+x\n".repeat(300)}+func f() {}\n`, "a.go"))).toContain("keyword");
  expect(last(`@@ -0,0 +1 @@\n+${"x".repeat(5000)}\n`, "a.js")).toBeUndefined();
});

test("a name that is not UTF-8 is shown without its quotes, and keeps them in a whole path", () => {
  expect(showPath('"caf\\xe9.txt"')).toBe("caf\\xe9.txt");
  expect(joinPath('/a "b"', '"caf\\xe9.txt"')).toBe('"/a \\"b\\"/caf\\xe9.txt"');
  expect(joinPath("/a", "b")).toBe("/a/b");
});
