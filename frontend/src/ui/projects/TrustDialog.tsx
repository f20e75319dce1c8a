import { useState } from "react";
import { host, messageOf } from "../../api/link";
import type { Command, Role } from "../../api/wire";
import { folderName } from "../../state/paths";
import { useAnswer } from "../../state/useAnswer";
import { Banner, Button, closeDialog, Dialog, Exact, Spinner } from "../kit";
import "./projects.css";

const purposes: Record<Role, string> = {
  setup: "Setup, in each new worktree",
  run: "Run",
  check: "Check, before landing",
  teardown: "Teardown, before a worktree is removed",
  filter: "Git filter",
};

function Entry({ command: { role, name, text, trusted } }: { command: Command }) {
  return (
    <li>
      <div className="trust-heading">
        <span>
          {purposes[role]} {name && <Exact text={`“${name}”`} />}
        </span>
        <span className={trusted ? "" : "trust-new"}>{trusted ? "Trusted" : "Not trusted"}</span>
      </div>
      <pre>
        <Exact text={text} />
      </pre>
    </li>
  );
}

interface TrustDialogProps {
  folder: string;
  /** Goes on with what needed the trust. */
  onTrusted?: () => void;
  /** The words on the button that agrees. */
  action?: string;
}

/** Shows a checkout's commands, and allows the very texts that it shows. */
export function TrustDialog({ folder, onTrusted, action = "Trust" }: TrustDialogProps) {
  const [reading, setReading] = useState(0);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();
  const { data, error, version } = useAnswer("project.commands", { folder }, reading);
  const commands = data?.commands ?? [];
  const untrusted = commands.filter(({ trusted }) => !trusted);
  const problem = error ?? data?.problem;
  const waiting = busy || version !== reading;

  const attempt = (work: Promise<unknown>) => {
    setBusy(true);
    setFailure(undefined);
    void work
      .catch((error) => setFailure(messageOf(error)))
      .finally(() => {
        setBusy(false);
        setReading(reading + 1);
      });
  };
  const trust = async () => {
    await host.call("project.trust", { folder, texts: untrusted.map(({ text }) => text) });
    closeDialog();
    onTrusted?.();
  };
  const canAgree = untrusted.length > 0 || (!!onTrusted && commands.length > 0 && !problem);

  const footer = (
    <>
      {commands.some(({ trusted }) => trusted) && (
        <Button
          variant="ghost"
          className="trust-revoke"
          onClick={() => waiting || attempt(host.call("project.untrust", { folder }))}
        >
          Stop trusting
        </Button>
      )}
      {problem && <Button onClick={() => setReading(reading + 1)}>Read again</Button>}
      <Button onClick={closeDialog} autoFocus>
        {canAgree ? "Not now" : "Close"}
      </Button>
      {canAgree && (
        <Button variant="primary" aria-disabled={waiting} onClick={() => waiting || attempt(trust())}>
          {untrusted.length > 0 ? action : "Continue"}
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={data ? `Commands of ${folderName(data.project)}` : "Commands"}
      description="They come from the repository, and run as you. Trust holds for these very texts, in all its worktrees."
      footer={footer}
      width={600}
    >
      {failure && <Banner tone="error">{failure}</Banner>}
      {problem && (
        <Banner tone="warning">
          <Exact text={problem} />
        </Banner>
      )}
      {!data && !error && <Spinner label="Reading berth.toml…" />}
      {data && !problem && commands.length === 0 && (
        <div className="trust-list">
          <p>
            There are none yet. Name them in <code>berth.toml</code>, at the repository’s root:
          </p>
          <pre>{'setup = "npm ci"\ncheck = "npm test"\n\n[run]\nweb = "npm run dev -- --port $BERTH_PORT"'}</pre>
        </div>
      )}
      {commands.length > 0 && (
        <ul className="trust-list" tabIndex={0} aria-label="Commands">
          {[...untrusted, ...commands.filter(({ trusted }) => trusted)].map((command, i) => (
            <Entry key={i} command={command} />
          ))}
        </ul>
      )}
    </Dialog>
  );
}
