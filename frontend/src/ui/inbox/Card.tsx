import { ShieldOff, SquareTerminal } from "lucide-react";
import { memo, useEffect, useRef, useState, type KeyboardEvent } from "react";
import { host } from "../../api/link";
import { MaxReasonBytes, type Approval } from "../../api/wire";
import { displayKey, shortcutOf } from "../../commands/keys";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { useTerminal } from "../../state/store";
import { Button, Clipped, Exact, formatSpan, toastError, useNow } from "../kit";

/** Longer than a double click, and than it takes to stop a finger that is on its way. */
const settleMs = 700;
const allowKey = "Alt+Y";
const denyKey = "Alt+N";
const alwaysKey = "Alt+A";
const reasonKey = "Alt+R";

const verbs = { command: "wants to run", edit: "wants to edit", text: "asks", memory: "holds too much memory" };

/** False from the very render in which `moves` changes, until it has been still for a while. */
function useSettled(moves: number): boolean {
  const [settled, setSettled] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(moves), settleMs);
    return () => clearTimeout(timer);
  }, [moves]);
  return settled === moves;
}

interface CardProps {
  approval: Approval;
  moves: number;
  onDecide: () => void;
}

export function Card({ approval, moves, onDecide }: CardProps) {
  const terminal = useTerminal(approval.terminal);
  const name = terminal ? nameOf(terminal) : `#${approval.terminal}`;
  const now = useNow();
  const card = useRef<HTMLElement>(null);
  const actions = useRef<HTMLDivElement>(null);
  const [sending, setSending] = useState(false);
  const [reason, setReason] = useState<string>();
  const explaining = reason !== undefined;
  const ofMemory = approval.kind === "memory";
  const ready = useSettled(moves) && !sending && !terminal?.away;

  const decide = (allow: boolean, always?: true) => {
    if (!ready || !approval.answerable) return;
    setSending(true);
    onDecide();
    host
      .call("approval.decide", { id: approval.id, allow, always, reason: allow ? undefined : reason?.trim() })
      .catch((error) => {
        setSending(false);
        toastError(error);
      });
  };

  // The dangerous part of a long command may be its end, so the key first brings that into view.
  const allowByKey = (always?: true) => {
    const bottom = (element?: Element | null) => element?.getBoundingClientRect().bottom ?? 0;
    const hidden = bottom(actions.current?.previousElementSibling) > bottom(card.current?.closest(".panel-body"));
    if (hidden) actions.current?.scrollIntoView({ block: "nearest" });
    else decide(true, always);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    // In the field, these keys may type letters.
    if (event.target instanceof HTMLInputElement) return;
    const act = {
      [allowKey]: () => allowByKey(),
      [alwaysKey]: approval.always ? () => allowByKey(true) : undefined,
      [reasonKey]: approval.answerable && !ofMemory ? () => setReason(reason ?? "") : undefined,
      [denyKey]: () => decide(false),
      Enter:
        event.target === card.current ? () => (ready || moves === 0) && selectTerminal(approval.terminal) : undefined,
    }[shortcutOf(event)];
    if (!act) return;
    event.preventDefault();
    if (!event.repeat) act();
  };

  // The two buttons never hold the keys, so no Tab, Space or Enter that was meant for a terminal can press them.
  const answer = (allow: boolean) => (
    <Button
      className={allow !== explaining ? "approval-default" : ofMemory ? "approval-end" : ""}
      tabIndex={-1}
      aria-disabled={!ready}
      aria-keyshortcuts={allow ? allowKey : denyKey}
      onFocus={() => card.current?.focus({ preventScroll: true })}
      onClick={(event) => event.detail < 2 && decide(allow)}
    >
      {ofMemory ? (allow ? "Continue" : "End") : allow ? "Allow" : "Deny"}
      <kbd aria-hidden>{displayKey(allow ? allowKey : denyKey)}</kbd>
    </Button>
  );

  return (
    <article
      className="approval"
      ref={card}
      tabIndex={0}
      data-approval={approval.id}
      aria-label={`${name} ${verbs[approval.kind]}`}
      onKeyDown={onKeyDown}
    >
      <div className="approval-head">
        <Clipped className="strong" text={name} draw={(part) => <Exact text={part} />} />
        {terminal?.away ? (
          <span className="muted">unreachable</span>
        ) : (
          <time className="muted" title={`Expires in ${formatSpan(Date.parse(approval.deadline) - now)}`}>
            {formatSpan(now - Date.parse(approval.asked_at))}
          </time>
        )}
      </div>
      <p className="approval-wish truncate muted">
        {verbs[approval.kind]}
        {approval.kind === "text" && approval.tool && approval.tool !== "Berth" && (
          <Exact text={` to use ${approval.tool}`} />
        )}
        {terminal && !ofMemory && <Exact text={` in ${folderName(terminal.cwd)}`} />}
      </p>
      {approval.unsandboxed && (
        <p className="approval-danger">
          <ShieldOff size={15} aria-hidden />
          Outside the sandbox, with all your rights
        </p>
      )}
      {approval.path && (
        <p className="approval-path mono">
          <Exact text={approval.path} />
        </p>
      )}
      <pre className={`approval-text approval-${approval.kind}-kind`}>
        {approval.kind === "edit" ? <Diff text={approval.text} /> : <Exact text={approval.text} />}
      </pre>
      {approval.answerable && approval.always && (
        <p className="approval-always muted">
          <Button
            tabIndex={-1}
            aria-disabled={!ready}
            aria-keyshortcuts={alwaysKey}
            onFocus={() => card.current?.focus({ preventScroll: true })}
            onClick={(event) => event.detail < 2 && decide(true, true)}
          >
            Always allow
            <kbd aria-hidden>{displayKey(alwaysKey)}</kbd>
          </Button>
          <code>
            <Exact text={approval.always} />
          </code>
        </p>
      )}
      <div className="approval-actions" ref={actions}>
        {!approval.answerable && (
          <p className="muted">
            {approval.truncated ? "Too long to show whole: answer it there." : "Only its own prompt can answer."}
          </p>
        )}
        <Button
          variant={approval.answerable ? "ghost" : "plain"}
          icon={SquareTerminal}
          onClick={() => selectTerminal(approval.terminal)}
        >
          {approval.answerable ? "Terminal" : "Go to terminal"}
        </Button>
        {approval.answerable && answer(false)}
        {approval.answerable && answer(true)}
      </div>
      {approval.answerable && !ofMemory && !explaining && (
        <button type="button" className="link approval-why" tabIndex={-1} onClick={() => setReason("")}>
          Deny, and say why <kbd aria-hidden>{displayKey(reasonKey)}</kbd>
        </button>
      )}
      {approval.answerable && explaining && (
        <Reason
          value={reason}
          onChange={setReason}
          onDeny={() => decide(false)}
          onLeave={() => {
            card.current?.focus();
            setReason(undefined);
          }}
        />
      )}
    </article>
  );
}

interface ReasonProps {
  value: string;
  onChange: (value: string) => void;
  onDeny: () => void;
  onLeave: () => void;
}

function Reason({ value, onChange, onDeny, onLeave }: ReasonProps) {
  return (
    <input
      className="input"
      aria-label="Why it is denied"
      placeholder="Why not, or what to do instead. Enter denies."
      maxLength={MaxReasonBytes}
      autoFocus
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
        event.preventDefault();
        if (event.key === "Enter") onDeny();
        else onLeave();
      }}
    />
  );
}

const Diff = memo(function Diff({ text }: { text: string }) {
  return text.match(/[^\n]*\n|[^\n]+/g)?.map((line, i) => (
    <span
      key={i}
      className={`approval-line ${{ "+": "approval-added", "-": "approval-removed" }[line.charAt(0)] ?? ""}`}
    >
      <Exact text={line} />
    </span>
  ));
});
