import fc from "fast-check";
import { expect, test } from "vitest";
import { Outbox } from "./outbox";

const running = (run: number) => ({ run, status: "running" }) as const;

test("whenever the socket breaks, each key is offered in order, and a repeat says that it is one", () => {
  const steps = fc.array(fc.constantFrom("type", "send", "answer", "break"), { maxLength: 60 });
  const holds = fc.property(steps, (steps) => {
    const outbox = new Outbox("page");
    const seen = new Map<number, string>();
    let unanswered: number[] = [];
    let typed = "";
    for (const step of [...steps, "send"]) {
      if (step === "type") {
        typed += String(typed.length % 10);
        outbox.add(typed.at(-1)!, running(1), 0);
      } else if (step === "send") {
        for (const { seq, again = false, data } of outbox.takeUnsent()) {
          expect(again).toBe(seen.has(seq));
          seen.set(seq, atob(data));
          unanswered.push(seq);
        }
      } else if (step === "break") {
        unanswered = [];
        outbox.rewind();
      } else if (unanswered.length > 0) {
        outbox.answered(unanswered.shift()!);
      }
    }
    unanswered.forEach((seq) => outbox.answered(seq));
    expect([[...seen.values()].join(""), outbox.empty]).toEqual([typed, true]);
  });
  fc.assert(holds, { seed: 1 });
});

test("the rest of a line goes to the run in which it began, up to Enter or a pause", () => {
  const outbox = new Outbox("page");
  outbox.add("a", running(1), 0);
  outbox.add("b", running(2), 500);
  outbox.add("\r", running(2), 1200);
  outbox.add("c", running(2), 1300);
  outbox.add("d", running(3), 2400);
  expect(outbox.takeUnsent().map(({ run }) => run)).toEqual([1, 1, 1, 2, 3]);
});

test("a key pressed at an ended program does not hold back those for its next run", () => {
  const outbox = new Outbox("page");
  outbox.add("a", { run: 1, status: "exited" }, 0);
  outbox.add("b", running(2), 100);
  expect(outbox.takeUnsent().map(({ run }) => run)).toEqual([1, 2]);
});

test("a new shell does not get the rest of a line after a pause, unless the person turned away meanwhile", () => {
  const outbox = new Outbox("page");
  const shell = (run: number) => ({ ...running(run), shell: true });
  outbox.add("never run ", shell(1), 0);
  outbox.add("touch OOPS", shell(2), 8000);
  outbox.endLine();
  outbox.add("ls", shell(2), 9000);
  expect(outbox.takeUnsent().map(({ run }) => run)).toEqual([1, 1, 2]);
});
