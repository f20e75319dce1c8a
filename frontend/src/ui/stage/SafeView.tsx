import { RotateCw } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import type { Reason, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { showSafeView, type Trouble } from "../../terminal";
import { Banner, Button, useNow } from "../kit";

const faults: Partial<Record<Reason, string>> = {
  "write-stalled": "stopped drawing",
  "renderer-lost": "lost its renderer",
  exception: "hit an error",
  reattach: "lost its connection",
};

function explain({ reason, refusal }: Trouble, { budgets }: Terminal): string {
  const fault = `The full view ${faults[reason] ?? "broke"}`;
  if (refusal === "cap") return `${fault}, and has used ${budgets.view.used} of its ${budgets.view.max} remounts.`;
  if (refusal === "cooldown") return `${fault} soon after its last remount.`;
  if (refusal === "storage") return `${fault}, and a remount could not be recorded.`;
  return `${fault}.`;
}

function Countdown({ until }: { until: number }) {
  const seconds = Math.max(0, Math.ceil((until - useNow()) / 1000));
  return (
    <span role="timer">
      Next try in {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}.
    </span>
  );
}

/** What stands in for a view that may not be remounted yet. */
export function SafeView({ terminal, trouble }: { terminal: Terminal; trouble: Trouble }) {
  const { id, status } = terminal;
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (holder.current ? showSafeView(id, holder.current) : undefined), [id]);
  const retry = (
    <Button icon={RotateCw} onClick={() => runCommand("terminal.remount", terminal)}>
      Retry
    </Button>
  );
  return (
    <div className="safe" data-safe-view>
      <Banner tone="warning" actions={retry}>
        <strong>Safe view.</strong> {explain(trouble, terminal)}{" "}
        {status === "running" && "The program goes on, and takes your keys. "}
        <Countdown until={trouble.retryAt} />
      </Banner>
      <div className="safe-screen" ref={holder} />
    </div>
  );
}
