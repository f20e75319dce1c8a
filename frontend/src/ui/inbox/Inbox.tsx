import "./inbox.css";

import { Inbox as InboxIcon } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Approval } from "../../api/wire";
import { usePage, useTopic } from "../../state/store";
import { EmptyState, Panel } from "../kit";
import { Unreached } from "../machines/Unreached";
import { Card } from "./Card";
import { Waiter, waiters } from "./Waiter";

const maxShown = 20;

/** Counts the changes that may have moved a card on screen: all but a new card at the end. */
function useMoves(approvals: Approval[]): number {
  const order = approvals.map(({ id }) => `${id} `).join("");
  const [last, setLast] = useState({ order, moves: 0 });
  if (order === last.order) return last.moves;
  const moves = last.moves + (order.startsWith(last.order) ? 0 : 1);
  setLast({ order, moves });
  return moves;
}

export function Inbox() {
  const all = useTopic("approvals") ?? [];
  const approvals = all.slice(0, maxShown);
  const others = usePage(useShallow(waiters));
  const moves = useMoves(approvals);
  const list = useRef<HTMLDivElement>(null);
  const cards = () => [...(list.current?.querySelectorAll<HTMLElement>("[data-approval], [data-waiter]") ?? [])];

  // A card takes the keys only by the person's own act: opening the panel, an arrow, or deciding the one before.
  useEffect(() => (cards()[0] ?? list.current)?.focus(), []);
  const decided = useRef<{ id: string; index: number }>(null);
  useLayoutEffect(() => {
    if (!list.current || document.activeElement !== document.body || moves === 0) return;
    const last = decided.current;
    const own = last && !cards().some((card) => card.dataset.approval === last.id);
    decided.current = null;
    const left = cards().filter((card) => card.dataset.approval);
    ((own && (left[last.index] ?? left.at(-1))) || list.current).focus();
  }, [moves]);

  const step = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || event.target instanceof HTMLInputElement) return;
    const at = cards().findIndex((card) => card.contains(document.activeElement));
    const next = cards()[at < 0 ? 0 : at + by];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };

  return (
    <Panel title="Inbox" width={420}>
      <div className="inbox" ref={list} tabIndex={-1} onKeyDown={step}>
        {approvals.map((approval, index) => (
          <Card
            key={approval.id}
            approval={approval}
            moves={moves}
            onDecide={() => (decided.current = { id: approval.id, index })}
          />
        ))}
        {all.length > maxShown && <p className="muted">More are waiting behind these.</p>}
        {others.map((terminal) => (
          <Waiter key={terminal.id} terminal={terminal} />
        ))}
        {/* Below the cards, which must not move under the pointer. */}
        <Unreached />
        {all.length + others.length === 0 && (
          <EmptyState icon={InboxIcon} title="Nothing waits for you">
            When an agent asks for permission, or a script runs <code>berth ask</code>, you answer it here.
          </EmptyState>
        )}
      </div>
    </Panel>
  );
}
