import { ArrowLeft, RotateCcw, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Closed, ClosedText, Match } from "../../api/wire";
import { useAnswer } from "../../state/useAnswer";
import { TurnCard } from "../activity/TurnCard";
import { Banner, Button, Choices, Clipped, Folded, formatMoment, IconButton, toastError } from "../kit";
import { closedName, closedPlace, forget, reopen } from "./closed";

const linesAtOnce = 1000;

export interface Reading {
  closed: Closed;
  match?: Match;
}

type Part = "output" | "turns" | "messages";

/** What is kept of one closed terminal, opened at its end or at a match. */
export function Reader({ closed, match, onBack }: Reading & { onBack: () => void }) {
  const [part, setPart] = useState<Part>(match?.turn ? "turns" : match?.message ? "messages" : "output");
  const [around, setAround] = useState(match?.line || undefined);
  const { data, error } = useAnswer("history.read", { terminal: closed.id, lines: linesAtOnce, around });
  const [busy, setBusy] = useState(false);
  const act = (work: () => Promise<unknown>) => {
    setBusy(true);
    work()
      .catch(toastError)
      .finally(() => setBusy(false));
  };

  const body = useRef<HTMLDivElement>(null);
  useEffect(() => body.current?.focus(), []);
  useEffect(() => {
    const wanted = {
      output: `[data-line="${around}"]`,
      turns: `[data-turn="${match?.turn}"]`,
      messages: `[data-message="${match?.message}"]`,
    };
    const place = body.current?.querySelector(wanted[part]);
    if (place) place.scrollIntoView({ block: "center" });
    else body.current?.scrollTo(0, body.current.scrollHeight);
  }, [data, part, around, match]);

  const parts = {
    output: "Output",
    ...(data?.turns.length && { turns: "Turns" }),
    ...(data?.messages.length && { messages: "Messages" }),
  } as Record<Part, string>;
  return (
    <div className="reader">
      <div className="reader-head">
        <IconButton icon={ArrowLeft} label="Back" onClick={onBack} />
        <Clipped className="strong" text={closedName(closed)} />
        <span className="reader-place muted truncate">{closedPlace(closed)}</span>
        {Object.keys(parts).length > 1 && <Choices label="Part" choices={parts} value={part} onChange={setPart} />}
        <IconButton
          icon={Trash2}
          label="Forget"
          disabled={busy}
          onClick={() => act(async () => (await forget(closed)) && onBack())}
        />
        <Button variant="primary" icon={RotateCcw} disabled={busy} onClick={() => act(() => reopen(closed))}>
          {closed.resumable ? "Reopen and resume" : "Reopen"}
        </Button>
      </div>
      {error && <Banner tone="error">{error}</Banner>}
      <div className={part === "output" ? "reader-output" : "screen-list"} ref={body} tabIndex={-1}>
        {data && part === "output" && <Output kept={data} around={around} marked={match?.line} onMove={setAround} />}
        {part === "turns" && data?.turns.map((turn) => <TurnCard key={turn.id} turn={turn} />)}
        {part === "messages" &&
          data?.messages.map(({ id, from, to, at, text }) => (
            <article key={id} className="turn" data-message={id}>
              <div className="turn-head">
                <b>{to === closed.id ? (from ? `From #${from}` : "From you") : to ? `To #${to}` : "To you"}</b>
                <span className="turn-facts">{formatMoment(at)}</span>
              </div>
              <Folded text={text} />
            </article>
          ))}
      </div>
    </div>
  );
}

interface OutputProps {
  kept: ClosedText;
  around?: number;
  marked?: number;
  onMove: (around: number) => void;
}

function Output({ kept, around, marked, onMove }: OutputProps) {
  const lines = kept.text.split("\n").slice(0, -1);
  const [first, last] = [kept.first_line, kept.first_line + lines.length - 1];
  if (lines.length === 0) return <p className="muted">It printed nothing.</p>;
  return (
    <>
      {first > 1 && <Button onClick={() => onMove(first)}>Earlier lines</Button>}
      <pre>
        {lines.map((line, i) =>
          first + i === around || first + i === marked ? (
            <span key={i} data-line={first + i} className={first + i === marked ? "reader-marked" : undefined}>
              {`${line}\n`}
            </span>
          ) : (
            `${line}\n`
          ),
        )}
      </pre>
      {last < kept.lines && <Button onClick={() => onMove(last)}>Later lines</Button>}
    </>
  );
}
