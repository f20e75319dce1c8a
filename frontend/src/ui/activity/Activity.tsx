import { Archive, ScrollText } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { host } from "../../api/link";
import type { Turn } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { useTerminals, useTopic } from "../../state/store";
import { useLists } from "../../state/useLists";
import { revealLine } from "../../terminal";
import { Banner, Button, Clipped, counted, EmptyState, Screen, walkStops } from "../kit";
import { Unreached } from "../machines/Unreached";
import { TurnCard } from "./TurnCard";

const atOnce = 200;

// The host is away, and the turns stay unseen.
const ignore = () => undefined;

const lastEndedFirst = (a: Turn, b: Turn) =>
  Date.parse(b.ended_at ?? b.began_at) - Date.parse(a.ended_at ?? a.began_at);

export function Activity() {
  const count = useTopic("turns");
  const [limit, setLimit] = useState(() => Math.min(atOnce + (count?.unseen ?? 0), 5 * atOnce));
  const { lists, error } = useLists("turn.list", { limit }, ["turns", "reviews"]);
  const data = lists?.flat();
  const terminals = new Map(useTerminals().map((terminal) => [terminal.id, terminal]));
  const turns = (data ?? []).filter((turn) => terminals.has(turn.terminal)).sort(lastEndedFirst);
  const unseen = turns.filter((turn) => turn.unseen);
  const sections = {
    "Since you last looked": unseen,
    Now: turns.filter((turn) => !turn.ended_at),
    Earlier: turns.filter((turn) => turn.ended_at && !turn.unseen),
  };

  const list = useRef<HTMLDivElement>(null);
  useEffect(() => list.current?.focus(), []);
  // What was listed counts as seen on leaving, unless that is for one of them: the person will be back.
  const seenUpTo = useRef<string[]>([]);
  useEffect(() => {
    seenUpTo.current = lists?.flatMap((own) => own.findLast((turn) => turn.unseen)?.id ?? []) ?? [];
  }, [lists]);
  useEffect(() => () => seenUpTo.current.forEach((id) => void host.call("turn.seen", { id }).catch(ignore)), []);
  const show = ({ terminal, line }: Turn) => {
    seenUpTo.current = [];
    host.call("agent.seen", { terminal }).catch(ignore);
    selectTerminal(terminal);
    revealLine(terminal, line);
  };

  const heading = (
    <>
      <p className="muted truncate">{data && (unseen.length ? counted(unseen.length, "new turn") : "Nothing new")}</p>
      <Button variant="ghost" icon={Archive} onClick={() => runCommand("history.toggle")}>
        History
      </Button>
    </>
  );
  return (
    <Screen title="Activity" heading={heading} onKeyDown={walkStops}>
      {error && <Banner tone="error">{error}</Banner>}
      <Unreached />
      <div className="screen-list" ref={list} data-screen tabIndex={-1}>
        {Object.entries(sections).map(
          ([title, own]) =>
            own.length > 0 && (
              <section key={title} aria-label={title}>
                <h3>{title}</h3>
                {own.map((turn) => (
                  <TurnCard
                    key={turn.id}
                    turn={turn}
                    waits={terminals.get(turn.terminal)?.state === "waiting"}
                    onOpen={() => show(turn)}
                  >
                    <Clipped className="strong" text={nameOf(terminals.get(turn.terminal)!)} />
                    <span className="muted truncate">{folderName(terminals.get(turn.terminal)!.project)}</span>
                  </TurnCard>
                ))}
              </section>
            ),
        )}
        {lists?.some((own) => own.length === limit) && (
          <Button onClick={() => setLimit(limit + atOnce)}>Show earlier turns</Button>
        )}
        {data && turns.length === 0 && (
          <EmptyState icon={ScrollText} title="No turns yet">
            Each prompt that an agent works on is listed here, with what came of it.
          </EmptyState>
        )}
      </div>
    </Screen>
  );
}
