import { expect, test } from "vitest";
import { sshArguments, suggestName } from "./words";

test.each([
  ["build", ["build"], "build"],
  ["ssh me@gpu.example.com -p 2222", ["me@gpu.example.com", "-p", "2222"], "gpu"],
  [`  -Ai "~/my keys/id" -o 'User x' 10.0.0.7 `, ["-Ai", "~/my keys/id", "-o", "User x", "10.0.0.7"], "10.0.0.7"],
  ["ssh://me@box:22", ["ssh://me@box:22"], "box"],
  ["", [], ""],
])("%s is split as a shell would, and names its machine", (typed, args, name) => {
  expect(sshArguments(typed)).toEqual(args);
  expect(suggestName(args)).toBe(name);
});
