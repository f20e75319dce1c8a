import "./recovery.css";

import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAnswer } from "../../state/useAnswer";
import { usePaced } from "../../state/usePaced";
import { machineOf } from "../../api/machines";
import type { Budget, Entry, Policy } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { nameOf } from "../../state/names";
import { usePage, useTerminals, useTopic } from "../../state/store";
import { Banner, Button, formatSpan, Panel, Spinner, toastError, useNow } from "../kit";
import { MachineSelect } from "../machines/MachineSelect";
import { exportDiagnostics } from "./export";
import {
  appLane,
  fittingRange,
  isTerminalLane,
  lanesOf,
  linkLane,
  ranges,
  summary,
  type Lane,
  type Mark,
} from "./timeline";

const maxEntries = 3000;
const maxCrashes = 20;
const maxClosed = 20;

export function Recovery() {
  const now = useNow(2000);
  const machines = useTopic("machines") ?? [];
  const [picked, pick] = useState("");
  const machine = machines.some(({ name }) => name === picked) ? picked : "";
  const version = usePaced(usePage(({ topicsOn }) => topicsOn.get(machine)?.journal));
  const { data: journal, error } = useAnswer("journal.list", { limit: maxEntries }, version, machine);
  // Attempts also age out without a word from the host.
  const budgets = useAnswer("host.status", {}, `${version} ${Math.floor(now / 5000)}`, machine).data?.budgets;
  const policies = usePage(({ topicsOn }) => topicsOn.get(machine)?.settings?.recovery);
  const terminals = useTerminals().filter(({ id }) => machineOf(id) === machine);
  const [chosen, choose] = useState<number>();

  const range = chosen ?? fittingRange(journal ?? [], now);
  const lanes = lanesOf(journal ?? [], now, range);
  const troubledFirst = terminals.toSorted((a, b) => Number(lanes.has(b.id)) - Number(lanes.has(a.id)));
  const closed = [...lanes.keys()].filter((id) => isTerminalLane(id) && !terminals.some((open) => open.id === id));
  const crashes = (journal ?? []).filter(({ kind }) => kind === "crash" || kind === "host.failed").slice(-maxCrashes);

  return (
    <Panel title="Recovery" width={440} actions={<MachineSelect value={machine} onChange={pick} />} footer={<Export />}>
      {error && <Banner tone="error">{error}</Banner>}
      <div className="recovery-head">
        <div className="recovery-ranges" role="group" aria-label="Time range">
          {ranges.map(({ label, ms }) => (
            <button key={ms} type="button" aria-pressed={ms === range} onClick={() => choose(ms)}>
              {label}
            </button>
          ))}
        </div>
        <div className="recovery-legend">
          {["admitted", "refused", "fault"].map((outcome) => (
            <span key={outcome}>
              <i className={`recovery-${outcome}`} /> {outcome}
            </span>
          ))}
        </div>
        <div className="recovery-axis" aria-hidden>
          <span>{ranges.find(({ ms }) => ms === range)?.label} ago</span>
          <span>now</span>
        </div>
      </div>
      <ul className="recovery-rows">
        <Row name={<b>Berth</b>} lane={lanes.get(appLane)} id={appLane}>
          <Meter label="window" budget={budgets?.window} policy={policies?.window} />
          <Meter label="host" budget={budgets?.host} policy={policies?.host} />
        </Row>
        {(machine ? [] : machines).map(({ name, number, budget }) => (
          <Row
            key={name}
            id={linkLane(number)}
            lane={lanes.get(linkLane(number))}
            name={
              <span className="truncate">
                Link to {name} <span className="muted">machine {number}</span>
              </span>
            }
          >
            <Meter label="link" budget={budget} policy={policies?.link} />
          </Row>
        ))}
        {troubledFirst.map((terminal) => (
          <Row
            key={terminal.id}
            id={terminal.id}
            lane={lanes.get(terminal.id)}
            name={
              <button type="button" className="truncate" onClick={() => selectTerminal(terminal.id)}>
                {terminal.name || nameOf(terminal)} {terminal.name && <span className="muted">#{terminal.id}</span>}
              </button>
            }
          >
            <Meter label="view" budget={terminal.budgets.view} policy={policies?.view} />
            <Meter label="process" budget={terminal.budgets.process} policy={policies?.process} />
          </Row>
        ))}
        {closed.slice(-maxClosed).map((id) => (
          <Row key={id} id={id} lane={lanes.get(id)} name={<span className="muted truncate">#{id}, closed</span>} />
        ))}
      </ul>
      {journal?.length === maxEntries && (
        <p className="recovery-note">
          Drawn from the newest {maxEntries.toLocaleString("en")} journal entries. An export has them all.
        </p>
      )}
      {crashes.length > 0 && <h3 className="recovery-title">Crashes</h3>}
      {crashes.toReversed().map((entry) => (
        <Crash key={entry.seq} entry={entry} now={now} />
      ))}
    </Panel>
  );
}

function Row({ id, name, lane, children }: { id: string; name: ReactNode; lane?: Lane; children?: ReactNode }) {
  return (
    <li data-lane={id}>
      <div className="recovery-row">
        {name}
        {children}
      </div>
      {lane && (
        <>
          <div className="recovery-lane" role="img" aria-label={`Timeline: ${summary(lane)}`}>
            {lane.marks.map((mark, i) => (
              <i
                key={i}
                className={`recovery-${mark.outcome}`}
                title={describe(mark)}
                style={{
                  left: `${mark.from * 100}%`,
                  width: mark.outcome === "refused" ? `${(mark.to - mark.from) * 100}%` : undefined,
                }}
              />
            ))}
          </div>
          <p className="recovery-summary">{summary(lane)}</p>
        </>
      )}
    </li>
  );
}

function describe({ count, entry: { at, kind, detail } }: Mark): string {
  const why = [detail.part, detail.reason, detail.refusal, detail.cause].filter(Boolean).join(", ");
  return `${new Date(at).toLocaleString()}\n${count.toLocaleString("en")} × ${kind}${why && ` (${why})`}`;
}

function Meter({ label, budget, policy }: { label: string; budget?: Budget; policy?: Policy }) {
  if (!budget) return null;
  const { used, max } = budget;
  return (
    <span
      className={`recovery-meter ${used >= max ? "recovery-spent" : ""}`}
      title={`${used} of ${max} automatic recoveries used${policy ? ` in the last ${policy.window}` : ""}`}
    >
      {label}{" "}
      <span className="recovery-bar" aria-hidden>
        <span style={{ width: `${Math.min(1, used / Math.max(max, 1)) * 100}%` }} />
      </span>
      {used}/{max}
    </span>
  );
}

function Crash({ entry: { kind, detail, count, last_at }, now }: { entry: Entry; now: number }) {
  return (
    <details className="recovery-crash">
      <summary>
        <b>{detail.part ?? "host"}</b> {kind === "crash" ? detail.cause : "could not start"}
        {count > 1 && ` × ${count.toLocaleString("en")}`}
        <time className="muted" dateTime={last_at} title={new Date(last_at).toLocaleString()}>
          {formatSpan(now - Date.parse(last_at))} ago
        </time>
      </summary>
      <pre>{[detail.message, detail.stack].filter(Boolean).join("\n\n") || "It left no stack."}</pre>
    </details>
  );
}

function Export() {
  const [busy, setBusy] = useState(false);
  const run = () => {
    if (busy) return;
    setBusy(true);
    void exportDiagnostics()
      .catch(toastError)
      .finally(() => setBusy(false));
  };
  return (
    <div className="recovery-export">
      {busy ? <Spinner label="Exporting…" /> : <p>For a bug report. Holds none of your text.</p>}
      <Button icon={Download} onClick={run}>
        Export…
      </Button>
    </div>
  );
}
