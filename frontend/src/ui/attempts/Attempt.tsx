import { Play, SquareTerminal } from "lucide-react";
import { machineOf } from "../../api/machines";
import type { Landing } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { baseName, below } from "../../state/paths";
import { lastWords } from "../../state/standing";
import { usePage, useTopic } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { agentIn, terminalsIn } from "../../state/worktrees";
import { Counts } from "../changes/Counts";
import { reopen } from "../history/closed";
import { Button, Clipped, counted, Folded, IconButton, openDialog, StateBadge, toastError } from "../kit";
import { CheckMark, PullRequestLink } from "../landing/marks";
import { runCheck } from "../landing/perform";
import { useLanding } from "../landing/useLanding";
import { useCompared } from "./compared";
import { KeepDialog } from "./KeepDialog";

/** An attempt's terminal, open or in the history, and what its agent last said. */
function useAuthor(root: string) {
  const terminal = usePage(
    (state) => agentIn(state, root) ?? terminalsIn(state, root).find(({ duty }) => !duty || duty.first),
  );
  const hasAgent = !!(terminal?.agent || terminal?.resumable);
  const history = useAnswer("history.list", hasAgent ? null : {}, useTopic("history"), machineOf(root)).data;
  const closed = history?.find(({ agent, cwd }) => agent && below(root, cwd) !== undefined);
  const ended = terminal?.turn_ended_at;
  const turns = useAnswer("turn.list", terminal && ended ? { terminal: terminal.id, limit: 2 } : null, ended).data;
  const kept = useAnswer("history.read", closed ? { terminal: closed.id, lines: 1 } : null).data?.turns;
  const final = (closed ? kept : turns)?.findLast((turn) => turn.final)?.final;
  if (closed) return { closed, agent: closed.profile || closed.agent, said: final ?? closed.last_message };
  const agent = terminal && (terminal.profile || terminal.agent || terminal.resumable);
  return { terminal, agent, said: terminal && (terminal.question || final || lastWords(terminal)) };
}

export function Attempt({ root, attempts, chosen }: { root: string; attempts: string; chosen: boolean }) {
  const { terminal, closed, agent, said } = useAuthor(root);
  const { landing, error, busy, version } = useLanding(root);
  const changes = useAnswer("changes.list", { folder: root }, version).data;
  const branch = landing?.worktree.branch || baseName(root);
  const choose = () => useCompared.setState({ chosen: root });
  const keep = () => {
    choose();
    openDialog(<KeepDialog root={root} attempts={attempts} />);
  };
  return (
    <li className="attempt" aria-label={branch} data-chosen={chosen} onClick={choose}>
      <div className="attempt-head">
        <label>
          <input
            type="radio"
            name="attempt"
            aria-label={`Show the changes of ${branch}`}
            checked={chosen}
            onChange={choose}
          />
          <bdi className="strong truncate">{agent || "No agent"}</bdi>
        </label>
        {terminal ? <StateBadge terminal={terminal} /> : <span className="muted">tab closed</span>}
        {terminal && (
          <IconButton icon={SquareTerminal} label="Show its terminal" onClick={() => selectTerminal(terminal.id)} />
        )}
        {closed && (
          <IconButton
            icon={SquareTerminal}
            label="Reopen its terminal"
            onClick={() => void reopen(closed).catch(toastError)}
          />
        )}
      </div>
      <div className="attempt-line muted">
        <Clipped text={branch} />
        {changes && (
          <span className="attempt-files">{changes.total ? counted(changes.total, "file") : "no changes"}</span>
        )}
        {changes && <Counts added={changes.added} removed={changes.removed} />}
      </div>
      <div className="attempt-said">
        {said ? <Folded text={said} lines={3} /> : <p className="muted">No final message.</p>}
        {error && <p role="alert">{error}</p>}
      </div>
      <div className="attempt-foot">
        {landing && <Verdict root={root} landing={landing} checking={busy === "check"} />}
        <PullRequestLink root={root} />
        <Button
          variant={chosen ? "primary" : "plain"}
          disabled={!landing || (changes?.total === 0 && !landing.worktree.merged)}
          onClick={keep}
        >
          {landing?.worktree.merged ? "Remove the rest…" : "Keep this one…"}
        </Button>
      </div>
    </li>
  );
}

function Verdict({ root, landing, checking }: { root: string; landing: Landing; checking: boolean }) {
  const { check, has_check, worktree } = landing;
  if (worktree.merged) return <span className="standing-merged">Merged into {worktree.base}</span>;
  if (checking || check?.result === "running") return <CheckMark result="running" />;
  if (!has_check) return null;
  const run = () => void runCheck(root);
  if (!check) {
    return (
      <Button variant="ghost" icon={Play} onClick={run}>
        Run the check
      </Button>
    );
  }
  return (
    <span className="attempt-check" title={check.output}>
      <CheckMark result={check.result} />
      {check.result === "failed" && <IconButton icon={Play} label="Run the check again" onClick={run} />}
    </span>
  );
}
