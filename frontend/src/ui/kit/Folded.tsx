import { useState } from "react";
import { Exact } from "./Exact";

/** Untrusted text of any length: its start, and the rest on request. */
export function Folded({ text, lines = 8, className = "" }: { text: string; lines?: number; className?: string }) {
  const [open, setOpen] = useState(false);
  const whole = text.trim();
  const start = whole
    .slice(0, 100 * lines)
    .split("\n", lines)
    .join("\n");
  const folds = start.length < whole.length;
  return (
    <div className={className}>
      <p className="folded">
        <Exact text={folds && !open ? `${start.replace(/[\ud800-\udbff]$/, "").trimEnd()}…` : whole} />
      </p>
      {folds && (
        <button type="button" className="link" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}
