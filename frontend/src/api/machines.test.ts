import { expect, test } from "vitest";
import { machineOf } from "./machines";

test("a drive is no machine", () => {
  const refs = ["build:3", "build:/srv/a:b", "C:\\src", "C:/src", "/srv/a:b", "3"];
  expect(refs.map((ref) => machineOf(ref, "windows"))).toEqual(["build", "build", "", "", "", ""]);
  expect(refs.map((ref) => machineOf(ref, "linux"))).toEqual(["build", "build", "", "C", "", ""]);
});
