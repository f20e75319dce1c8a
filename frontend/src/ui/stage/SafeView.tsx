import { RotateCw } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import type { Reason, Terminal } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { usePage } from "../../state/store";
import { Channel } from "../../terminal/channel";
import { encodeKey, shiftEnter } from "../../terminal/keyboard";
import { fontSize } from "../../terminal/look";
import type { Trouble } from "../../terminal/mount";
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

/** The host's screen as plain text, still taking keys. It uses nothing of xterm.js, which is what broke. */
export function SafeView({ terminal, trouble }: { terminal: Terminal; trouble: Trouble }) {
  const { id } = terminal;
  const [text, setText] = useState("");
  const size = usePage(fontSize);
  const channel = useRef<Channel>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const opened = new Channel(id, () => ({ safe: "1" }), { message: (message) => setText(message.text ?? "") });
    channel.current = opened;
    return () => opened.close();
  }, [id]);

  const onKeyDown = (event: KeyboardEvent) => {
    const bytes = event.nativeEvent.isComposing ? null : (shiftEnter(event, terminal) ?? encodeKey(event));
    if (bytes === null) return;
    event.preventDefault();
    channel.current?.input(bytes);
  };
  const sendTyped = (field: HTMLTextAreaElement) => {
    if (field.value) channel.current?.input(field.value);
    field.value = "";
  };
  const retry = (
    <Button icon={RotateCw} onClick={() => runCommand("terminal.remount", terminal)}>
      Retry
    </Button>
  );
  return (
    <div className="safe" data-safe-view>
      <Banner tone="warning" actions={retry}>
        <strong>Safe view.</strong> {explain(trouble, terminal)} The program goes on, and takes your keys.{" "}
        <Countdown until={trouble.retryAt} />
      </Banner>
      <div className="safe-screen" onClick={() => getSelection()?.isCollapsed !== false && keys.current?.focus()}>
        <pre style={{ fontSize: size }}>{text.trimEnd()}</pre>
        <textarea
          ref={keys}
          className="sr-only"
          aria-label="Terminal input"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          onKeyDown={onKeyDown}
          onInput={(event) => event.nativeEvent.isComposing || sendTyped(event.currentTarget)}
          onCompositionEnd={(event) => sendTyped(event.currentTarget)}
        />
      </div>
    </div>
  );
}
