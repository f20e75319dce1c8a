import "./turn.css";

import type { MouseEvent, ReactNode } from "react";
import type { Turn } from "../../api/wire";
import { Folded, formatMoment, formatSpan, StateBadge, useNow } from "../kit";
import { TurnChanges } from "./TurnChanges";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

interface TurnCardProps {
  turn: Turn;
  /** Whether its agent waits for the person, if it has not ended. */
  waits?: boolean;
  onOpen?: () => void;
  /** Whose turn it is. */
  children?: ReactNode;
}

export function TurnCard({ turn, waits, onOpen, children }: TurnCardProps) {
  const { prompt, final, outcome, began_at, ended_at, tokens } = turn;
  const now = useNow(ended_at ? null : 1000);
  const used = tokens.input + tokens.output;
  const facts = [
    formatMoment(ended_at ?? began_at),
    formatSpan((ended_at ? Date.parse(ended_at) : now) - Date.parse(began_at)),
    ...(used ? [`${compact.format(used)} tokens`] : []),
  ];
  // Text can be selected and unfolded without leaving.
  const onClick = ({ target }: MouseEvent) =>
    getSelection()?.isCollapsed !== false && !(target as Element).closest("button") && onOpen?.();
  return (
    <article
      className="turn"
      data-turn={turn.id}
      {...(onOpen && { "data-stop": true, tabIndex: 0, onClick })}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.target !== event.currentTarget) return;
        event.preventDefault();
        onOpen?.();
      }}
    >
      <div className="turn-head">
        <StateBadge state={outcome === "ok" ? "done" : outcome || (waits ? "waiting" : "working")} />
        {children}
        <span className="turn-facts" title={used ? `Tokens: ${tokens.input} in, ${tokens.output} out` : undefined}>
          {facts.join(" · ")}
        </span>
      </div>
      {prompt && <Folded className="turn-prompt" text={prompt} lines={2} />}
      {final && <Folded text={final} lines={6} />}
      <TurnChanges turn={turn} acts={!!onOpen} />
    </article>
  );
}
