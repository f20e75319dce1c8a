import "./history.css";

import { Archive, Search } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import type { Closed, Match } from "../../api/wire";
import { closeScreen, selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { folderName } from "../../state/paths";
import { usePage, useTopic } from "../../state/store";
import { useLists } from "../../state/useLists";
import { revealLine } from "../../terminal";
import { Banner, Button, Clipped, EmptyState, formatMoment, Screen, Spinner, StateBadge, walkStops } from "../kit";
import { Unreached } from "../machines/Unreached";
import { Excerpt } from "../search/Excerpt";
import type { Query } from "../search/useSearch";
import { closedName, closedPlace } from "./closed";
import { Reader, type Reading } from "./Reader";
import { useHistoryQuery, useHits } from "./useHits";

const atOnce = 100;

export function History() {
  const version = useTopic("history");
  const { lists, error } = useLists("history.list", {}, ["history"]);
  const all = useMemo(() => lists?.flat().sort((a, b) => Date.parse(b.closed_at) - Date.parse(a.closed_at)), [lists]);
  const query = useHistoryQuery();
  const [reading, setReading] = useState<Reading>();
  const [wanted, setWanted] = useState(atOnce);
  const opener = useRef<Element>(null);
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const read = (what: Reading) => {
    opener.current = document.activeElement;
    setReading(what);
  };
  // The list stays behind what is read, and so keeps its place.
  useEffect(() => {
    if (!reading)
      (opener.current instanceof HTMLElement && opener.current.isConnected ? opener.current : field.current)?.focus();
  }, [reading]);
  useEffect(() => () => useHistoryQuery.setState(useHistoryQuery.getInitialState()), []);

  const more = <Button onClick={() => setWanted(wanted + atOnce)}>Show older ones</Button>;
  const heading = !reading && (
    <label className="history-search">
      <Search size={14} aria-hidden />
      <input
        ref={field}
        data-screen
        data-stop
        aria-label="Search the history"
        placeholder="Search closed terminals, and all turns"
        spellCheck={false}
        value={query.text}
        onChange={(event) => useHistoryQuery.setState({ text: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          const first = (kind: string) => list.current?.querySelector<HTMLElement>(kind);
          (first(".history-match") ?? first(".closed"))?.click();
        }}
      />
    </label>
  );
  return (
    <Screen
      title="History"
      heading={heading}
      onEscape={reading ? () => setReading(undefined) : closeScreen}
      onKeyDown={reading ? undefined : walkStops}
    >
      {error && <Banner tone="error">{error}</Banner>}
      <Unreached />
      <div className="history">
        <div className="screen-list" ref={list} inert={!!reading}>
          {all && query.text !== "" && <Matches {...{ all, query, wanted, version, more, read }} />}
          {query.text === "" &&
            all?.slice(0, wanted).map((closed) => (
              <button
                key={closed.id}
                type="button"
                className="closed"
                data-stop
                data-closed={closed.id}
                onClick={() => read({ closed })}
              >
                <Title closed={closed} />
                {closed.last_message && <bdi className="muted truncate">{closed.last_message}</bdi>}
              </button>
            ))}
          {query.text === "" && all && all.length > wanted && more}
          {query.text === "" && all?.length === 0 && <Empty />}
        </div>
        {reading && <Reader {...reading} onBack={() => setReading(undefined)} />}
      </div>
    </Screen>
  );
}

function Empty() {
  const settings = useTopic("settings");
  const keeps = settings?.terminal.persist_output && settings.history.max_size !== "0";
  return (
    <EmptyState icon={Archive} title="No closed terminals">
      {keeps ? "A terminal that you close is kept here, to search, read and reopen." : "Your settings keep none."}
    </EmptyState>
  );
}

function Title({ closed }: { closed: Closed }) {
  return (
    <span className="closed-title">
      <Clipped className="strong" text={closedName(closed)} />
      <span className="muted truncate">{closedPlace(closed)}</span>
      {closed.outcome && closed.outcome !== "ok" && <StateBadge state={closed.outcome} />}
      <time className="muted">{formatMoment(closed.closed_at)}</time>
    </span>
  );
}

interface MatchesProps {
  all: Closed[];
  query: Query;
  wanted: number;
  version: unknown;
  more: ReactNode;
  read: (what: Reading) => void;
}

function Matches({ all, query, wanted, version, more, read }: MatchesProps) {
  const { matches, progress, error } = useHits(query, wanted, version);
  const open = usePage((state) => state.terminals);
  const show = (match: Match, closed?: Closed) => {
    if (closed) return read({ closed, match });
    selectTerminal(match.terminal);
    revealLine(match.terminal, match.number);
  };
  const holds = (closed: Closed) => closedName(closed).toLowerCase().includes(query.text.toLowerCase());
  const ids = new Set([
    ...all
      .filter(holds)
      .slice(0, wanted)
      .map(({ id }) => id),
    ...matches.map(({ terminal }) => terminal),
  ]);
  return (
    <>
      {[...ids].map((id) => {
        const closed = all.find((one) => one.id === id);
        const terminal = open.get(id);
        if (!closed && !terminal) return null;
        return (
          <div key={id} className="history-group" data-closed={id}>
            <button
              type="button"
              className="closed"
              data-stop
              onClick={() => (closed ? read({ closed }) : selectTerminal(id))}
            >
              {closed ? (
                <Title closed={closed} />
              ) : (
                <span className="closed-title">
                  <Clipped className="strong" text={nameOf(terminal!)} />
                  <span className="muted truncate">{folderName(terminal!.project)}</span>
                  <span className="muted">open</span>
                </span>
              )}
            </button>
            {matches
              .filter((match) => match.terminal === id)
              .map((match, i) => (
                <button key={i} type="button" className="history-match" data-stop onClick={() => show(match, closed)}>
                  <span className="search-line">{match.turn ? "turn" : match.message ? "message" : match.line}</span>
                  <Excerpt match={match} />
                </button>
              ))}
          </div>
        );
      })}
      <div className="history-status" role="status">
        {progress === "searching" && <Spinner label="Searching…" />}
        {progress === "more" && more}
        {error ? (
          <span className="search-error">{error}</span>
        ) : (
          progress === "whole" && ids.size === 0 && "Nothing matches."
        )}
      </div>
    </>
  );
}
