import "./landing.css";
import { useRef, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { Landing } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { usePage } from "../../state/store";
import { statusAt } from "../../state/worktrees";
import { Button, openDialog, Spinner } from "../kit";
import { RemoveDialog } from "../worktrees/RemoveDialog";
import { HandOver } from "./HandOver";
import { CheckMark, PullRequestLink } from "./marks";
import { setMessage, useMessage, useSuggestion } from "./messages";
import { OtherWays } from "./OtherWays";
import { askTrust, chooseWay, perform, runCheck, useDeeds } from "./perform";
import { going, isWay, nextDeed, otherDeeds, summaryOf, titleOf, type Deed } from "./steps";
import { Trouble } from "./Trouble";
import { useLanding } from "./useLanding";

const doing: Record<Deed, string> = {
  commit: "Committing",
  update: "Updating",
  check: "Checking",
  merge: "Landing",
  squash: "Landing",
  push: "Pushing",
  pull_request: "Opening a pull request",
  clean_up: "Removing",
};

interface LandBarProps {
  root: string;
  /** The button takes all the steps at once. */
  whole?: boolean;
  /** Something else comes first, so the button does not stand out. */
  quiet?: boolean;
  /** Closes the dialog that the bar is in, before something else is shown. */
  onLeave?: () => void;
}

/** One button that takes a worktree's work its next step toward its base. It draws nothing for a main folder. */
export function LandBar(props: LandBarProps) {
  const main = usePage((state) => statusAt(state, props.root)?.linked === false);
  return main ? null : <Bar key={props.root} {...props} />;
}

function Bar({ root, whole, quiet, onLeave }: LandBarProps) {
  const { landing: known, error, busy, settled } = useLanding(root);
  const way = useDeeds(({ ways }) => ways[root]);
  const landing = known && going(known, way);
  const suggested = useSuggestion(root, landing);
  const box = useRef<HTMLTextAreaElement>(null);
  const typed = useMessage(root);
  const step = usePage((state) => {
    const { project } = statusAt(state, root) ?? {};
    const work = state.topics["git.work"] ?? [];
    return work.find((job) => job.branch === landing?.worktree.branch && job.project === (project ?? job.project))
      ?.step;
  });
  if (!landing) {
    return (
      <section className="land" aria-label="Landing">
        <div className="land-line muted">{error ? <p role="alert">{error}</p> : <Spinner label="Asking git…" />}</div>
      </section>
    );
  }
  if (landing.worktree.main) return null;

  const { check, worktree } = landing;
  const progress = step ?? (busy && doing[busy]) ?? (check?.result === "running" ? doing.check : undefined);
  const ready = settled && !progress;
  const message = typed ?? suggested;
  const next = nextDeed(landing, whole || way !== undefined);
  const others = otherDeeds(landing, next);
  const run = (deed: Deed | undefined) => {
    if (!ready || !deed) return;
    if (deed === "check") return void runCheck(root);
    if (deed !== "clean_up") return void perform(root, deed, landing, message.trim() || suggested);
    onLeave?.();
    openDialog(<RemoveDialog project={statusAt(usePage.getState(), root)?.project ?? root} path={root} />);
  };
  const showsMessage = next !== undefined && (worktree.dirty || next === "squash");
  const needsMessage = (deed: Deed) => deed === "squash" && !showsMessage;
  const choose = (deed: Deed) => {
    if (isWay(deed)) flushSync(() => chooseWay(root, deed));
    if (needsMessage(deed)) box.current?.select();
    else run(deed);
  };
  const onMessageKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) run(next);
  };

  return (
    <section className="land" aria-label="Landing" data-landing={root}>
      {!progress && <Troubles root={root} landing={landing} onLeave={onLeave} />}
      {showsMessage && (
        <label className="land-message">
          <span>Commit message</span>
          <textarea
            ref={box}
            className="input"
            placeholder={suggested}
            rows={Math.min(6, message.split("\n").length)}
            readOnly={busy !== undefined}
            value={message}
            onChange={(event) => setMessage(root, event.target.value)}
            onKeyDown={onMessageKey}
          />
        </label>
      )}
      <div className="land-line">
        <div className="land-status">
          {progress ? <Spinner label={`${progress}…`} /> : <span role="status">{summaryOf(landing)}</span>}
          {!progress && check?.result === "passed" && next !== "clean_up" && <CheckMark result="passed" />}
          {check?.result === "running" && <ShowTerminal id={check.terminal} onLeave={onLeave} />}
          <PullRequestLink root={root} />
        </div>
        <div className="land-buttons">
          {next && (
            <Button
              variant={quiet || landing.hitch?.prompt ? "plain" : "primary"}
              autoFocus={onLeave !== undefined}
              aria-disabled={!ready}
              onClick={() => run(next)}
              onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
            >
              <span className="truncate">{titleOf(busy ?? next, landing)}</span>
            </Button>
          )}
          {others.length > 0 && (
            <OtherWays
              disabled={!ready}
              ways={others.map((deed) => ({
                title: titleOf(deed, landing) + (needsMessage(deed) ? "…" : ""),
                run: () => choose(deed),
              }))}
            />
          )}
        </div>
      </div>
      {!landing.has_gh && landing.remote && others.length > 0 && (
        <p className="land-note">
          A pull request needs GitHub's <code>gh</code>, which is not installed. You can still push to {landing.remote}.
        </p>
      )}
    </section>
  );
}

/** The one thing that most needs mending: what stops the next step here, or else a failed check on the forge. */
function Troubles({ root, landing, onLeave }: LandBarProps & { landing: Landing }) {
  const { hitch, check, pull_request } = landing;
  const hand = (prompt?: string) => prompt && <HandOver root={root} prompt={prompt} onLeave={onLeave} />;
  if (hitch) {
    return (
      <Trouble message={hitch.message} files={hitch.files} output={hitch.output}>
        {hitch.kind === "check_failed" && check && <ShowTerminal id={check.terminal} onLeave={onLeave} />}
        {hitch.kind === "untrusted" && <Button onClick={() => askTrust(root)}>Review the commands…</Button>}
        {hand(hitch.prompt)}
      </Trouble>
    );
  }
  if (pull_request?.checks !== "failed" || pull_request.state === "merged" || pull_request.state === "closed") return;
  return (
    <Trouble message={`Checks failed on pull request #${pull_request.number}: ${pull_request.failed?.join(", ")}.`}>
      {hand(pull_request.prompt)}
    </Trouble>
  );
}

function ShowTerminal({ id, onLeave }: { id: string; onLeave?: () => void }) {
  if (!usePage(({ terminals }) => terminals.has(id) && !terminals.get(id)?.closing_at)) return null;
  const show = () => {
    onLeave?.();
    selectTerminal(id);
  };
  return (
    <button type="button" className="link" onClick={show}>
      Show its terminal
    </button>
  );
}
