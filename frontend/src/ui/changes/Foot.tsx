import { Check, CheckCheck, Copy, Redo2, Send, Undo2 } from "lucide-react";
import { host } from "../../api/link";
import type { Changes } from "../../api/wire";
import { usePage } from "../../state/store";
import { Button, counted, IconButton, toastError } from "../kit";
import { terminalsOfCheckout } from "./checkout";
import { resolveComment, type Remark } from "./edits";
import { copyComments, sendComments } from "./send";
import { restore, undoTurn } from "./undo";

interface FootProps {
  changes: Changes;
  remarks: Remark[];
  onReviewed: () => void;
  onNextComment: () => void;
}

/** What can be done with the comments, and with the changes as a whole. */
export function Foot({ changes, remarks, onReviewed, onNextComment }: FootProps) {
  const { root: folder, to, turn, total } = changes;
  const hasAgent = usePage((state) => terminalsOfCheckout(folder, state).some(({ agent }) => agent));
  const written = remarks.filter(({ text }) => text.trim() !== "");
  const sent = written.filter((remark) => remark.sent);
  const unsent = written.length - sent.length;
  const undoneBy = turn?.checkpoint.undone_by;
  if (total === 0 && written.length === 0) return null;
  return (
    <div className="review-foot">
      <p className="truncate muted">
        {written.length === 0 ? (
          <>
            Click a line's number to comment.
            <span className="review-keys">
              <kbd>N</kbd>next file<kbd>P</kbd>previous<kbd>V</kbd>viewed<kbd>/</kbd>find
            </span>
          </>
        ) : (
          <button type="button" className="link" title="Go to the next comment" onClick={onNextComment}>
            {counted(written.length, "comment")}
            {sent.length > 0 && (unsent > 0 ? `, ${sent.length} sent` : " sent")}{" "}
          </button>
        )}
        {unsent > 0 && !hasAgent && ", but no agent runs here"}
      </p>
      {written.length > 0 && (
        <IconButton icon={Copy} label="Copy the comments" onClick={() => void copyComments(folder).catch(toastError)} />
      )}
      {unsent === 0 && sent.length > 0 && (
        <Button icon={CheckCheck} onClick={({ detail }) => detail < 2 && sent.forEach(resolveComment)}>
          Resolve all
        </Button>
      )}
      {turn && undoneBy && (
        <Button icon={Redo2} onClick={({ detail }) => detail < 2 && void restore(undoneBy)}>
          Restore turn
        </Button>
      )}
      {turn?.ended_at && !undoneBy && total > 0 && (
        <Button icon={Undo2} onClick={({ detail }) => detail < 2 && void undoTurn(turn)}>
          Undo turn
        </Button>
      )}
      {!turn && total > 0 && (
        <Button icon={Check} onClick={() => void host.call("review.done", { folder, to }).then(onReviewed, toastError)}>
          Mark as reviewed
        </Button>
      )}
      {unsent > 0 && hasAgent && (
        <Button variant="primary" icon={Send} onClick={() => void sendComments(folder).catch(toastError)}>
          Send to agent
        </Button>
      )}
    </div>
  );
}
