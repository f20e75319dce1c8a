import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findFileRefs, findURLs, quotePath } from "./paths";

test.each([
  ["src/a.go:12:5: undefined: x", "src/a.go:12:5", "src/a.go", 12, 5],
  ["at run (/srv/app.js:7)", "/srv/app.js:7", "/srv/app.js", 7, undefined],
  [String.raw`C:\code\a.cs(3,9): error`, String.raw`C:\code\a.cs(3,9)`, String.raw`C:\code\a.cs`, 3, 9],
  ['File "tools/é.py", line 40, in main', 'tools/é.py", line 40', "tools/é.py", 40, undefined],
  ["app/[id]/page.tsx:3", "app/[id]/page.tsx:3", "app/[id]/page.tsx", 3, undefined],
  ["in (app/(shop)/page.tsx:3)", "app/(shop)/page.tsx:3", "app/(shop)/page.tsx", 3, undefined],
  ["[warn] pages/[[...all]].tsx(3,9)", "pages/[[...all]].tsx(3,9)", "pages/[[...all]].tsx", 3, 9],
  ["Update(src/a.go)", "src/a.go", "src/a.go", undefined, undefined],
  ["Makefile:3: stop", "Makefile:3", "Makefile", 3, undefined],
  ["I changed README.md.", "README.md", "README.md", undefined, undefined],
])("%s names a file", (text, linked, path, line, column) => {
  const refs = findFileRefs(text);
  expect(refs).toMatchObject([{ path, line, column }]);
  expect(text.slice(refs[0]!.start, refs[0]!.end)).toBe(linked);
});

test.each([
  ["see http://localhost:80/a?b=1#c.", "http://localhost:80/a?b=1#c"],
  ["[text](https://example.org/a_(b))", "https://example.org/a_(b)"],
  ["<http://[::1]:3000/>", "http://[::1]:3000/"],
])("%s holds a web address", (text, address) => {
  expect(findURLs(text).map(({ start, end }) => text.slice(start, end))).toEqual([address]);
});

test("words, times, versions and URLs name none", () => {
  expect(findFileRefs("done at 12:30:05 with 1.2.3, see http://localhost:80/a.html")).toEqual([]);
});

test.skipIf(process.platform === "win32")("bash reads a quoted path back as one word", () => {
  const unit = fc.constantFrom(..."a é'\"\\$`!*;&|(){}\n\t\x1b\x03");
  const paths = fc.sample(fc.string({ unit }), { seed: 7, numRuns: 200 }).map((name) => `/${name}`);
  const quoted = paths.map((path) => quotePath(path, false)).join(" ");
  expect(quoted).not.toMatch(/[\x00-\x1f]/);
  const words = execFileSync("bash", ["-c", `printf '%s\\0' ${quoted}`], { encoding: "utf8" });
  expect(words.split("\0").slice(0, -1)).toEqual(paths);
});

test("a Windows path is quoted so that nothing in it expands", () => {
  expect(quotePath(String.raw`C:\My Files\a.txt`, true)).toBe(String.raw`"C:\My Files\a.txt"`);
  expect(quotePath(String.raw`C:\$(it's)`, true)).toBe(String.raw`'C:\$(it''s)'`);
});
