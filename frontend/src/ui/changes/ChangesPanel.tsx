import { Check, CircleAlert, Copy, GitBranch, RefreshCw, Send } from "lucide-react";
import { useState } from "react";
import { copyText } from "../../api/system";
import { useAnswer } from "../../state/useAnswer";
import type { Changes, ChangesRequest, Terminal } from "../../api/wire";
import { usePage, useSelectedTerminal } from "../../state/store";
import { Button, Choices, EmptyState, IconButton, Panel, Spinner, toast, toastError } from "../kit";
import { CommentBox } from "./CommentBox";
import { countComments, reviewMessage, written, type Comment } from "./comments";
import { Counts } from "./Counts";
import { useComments } from "./drafts";
import { FileSection } from "./FileSection";
import { sendReview } from "./send";

const width = 560;

export function ChangesPanel() {
  const terminal = useSelectedTerminal();
  if (terminal) return <Review terminal={terminal} />;
  return (
    <Panel title="Changes" width={width}>
      <EmptyState icon={GitBranch} title="No terminal is selected" />
    </Panel>
  );
}

function Review({ terminal }: { terminal: Terminal }) {
  const [uncommitted, setUncommitted] = useState(false);
  const [refreshes, setRefreshes] = useState(0);
  const stamp = usePage((state) => state.topics.git?.[terminal.id]?.stamp);
  const request = { terminal: terminal.id, uncommitted };
  // The stamp lags while many agents are busy, and the end of a turn is when a review begins.
  const version = [stamp, terminal.state, terminal.cwd, refreshes].join();
  const { data, error } = useAnswer("changes.list", request, version);
  const comments = useComments(terminal.id);

  const actions = (
    <>
      <Choices
        label="Which changes"
        choices={{ all: "All", uncommitted: "Uncommitted" }}
        value={uncommitted ? "uncommitted" : "all"}
        onChange={(scope) => setUncommitted(scope === "uncommitted")}
      />
      <IconButton icon={RefreshCw} label="Refresh" onClick={() => setRefreshes(refreshes + 1)} />
    </>
  );
  const footer = (data?.total || comments.length > 0) && <Outbox {...{ terminal, comments }} />;
  const adrift = data || error ? comments.filter(({ path }) => !data?.files.some((file) => file.path === path)) : [];
  return (
    <Panel title="Changes" {...{ width, actions, footer }}>
      {adrift.map((comment) => (
        <CommentBox key={comment.id} terminal={terminal.id} comment={comment} adrift />
      ))}
      {data ? (
        <Files key={terminal.id} changes={data} {...{ request, comments }} />
      ) : error ? (
        <EmptyState icon={CircleAlert} title="No changes to show">
          {error}
        </EmptyState>
      ) : (
        <p className="changes-note">
          <Spinner label="Comparing…" />
        </p>
      )}
    </Panel>
  );
}

// Files open by themselves only until this much is on screen.
const openFiles = 20;
const openLines = 1500;

export function Files({ changes, request, comments }: { changes: Changes; request: ChangesRequest; comments: Comment[] }) {
  const { files, total, branch, base, root } = changes;
  const against = base || "its last commit";
  if (total === 0) {
    return (
      <EmptyState icon={Check} title="Nothing has changed">
        {branch} has nothing that {against} lacks.
      </EmptyState>
    );
  }
  let lines = 0;
  return (
    <>
      <p className="changes-summary">
        <GitBranch size={14} aria-hidden />
        <span className="truncate">
          <b>{branch}</b> against {against}
        </span>
        <span className="changes-total">{total === 1 ? "1 file" : `${total} files`}</span>
        <Counts {...changes} />
      </p>
      {files.map((file, i) => {
        const size = file.omitted ? 0 : file.added + file.removed;
        const fits = i < openFiles && lines + size <= openLines;
        if (fits) lines += size;
        const own = comments.filter(({ path }) => path === file.path);
        return <FileSection key={file.path} {...{ request, root, file }} comments={own} openAtFirst={fits} />;
      })}
      {total > files.length && <p className="changes-note">{total - files.length} more files are not listed.</p>}
    </>
  );
}

function Outbox({ terminal, comments }: { terminal: Terminal; comments: Comment[] }) {
  const ready = written(comments);
  if (ready.length === 0) return <p className="muted">To comment, click a line's number, or press Enter on it.</p>;

  const counted = countComments(ready);
  return (
    <div className="changes-outbox">
      <span className="truncate">{terminal.agent ? counted : `${counted}, but no agent runs in this tab`}</span>
      <Button icon={Copy} onClick={() => void copyText(reviewMessage(ready)).then(() => toast("Copied."), toastError)}>
        Copy
      </Button>
      <Button
        variant="primary"
        icon={Send}
        disabled={!terminal.agent}
        onClick={() => void sendReview(terminal).catch(toastError)}
      >
        Send to agent
      </Button>
    </div>
  );
}
