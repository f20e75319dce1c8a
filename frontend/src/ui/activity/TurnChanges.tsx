import { FileDiff, Redo2, Undo2 } from "lucide-react";
import type { Turn } from "../../api/wire";
import { showTurn } from "../changes/shown";
import { restore, undoTurn } from "../changes/undo";
import { missing } from "../changes/words";
import { Button, counted } from "../kit";

/** What a turn did to the files. Where it `acts`, it leads to the diff and can undo it. */
export function TurnChanges({ turn, acts }: { turn: Turn; acts: boolean }) {
  const { missing: why, root, total, shared, undone_by: undoneBy } = turn.checkpoint;
  if (why) {
    return (
      <p className="turn-changes" title={missing[why]}>
        {why === "none" ? "No checkpoint" : `No checkpoint. ${missing[why]}`}
      </p>
    );
  }
  if (!root) return null;
  if (turn.ended_at && total === 0) return <p className="turn-changes">No files changed</p>;
  const changed = turn.ended_at ? `${counted(total, "file")} changed` : "Changes so far";
  return (
    <div className="turn-changes">
      {acts ? (
        <button type="button" className="link" onClick={() => showTurn(turn)}>
          <FileDiff size={13} aria-hidden />
          {changed}
        </button>
      ) : (
        changed
      )}
      {shared && <span className="truncate">in a folder shared with another agent</span>}
      {undoneBy && <span className="review-tag">undone</span>}
      {acts && turn.ended_at && (
        <Button
          variant="ghost"
          icon={undoneBy ? Redo2 : Undo2}
          onClick={({ detail }) => detail < 2 && void (undoneBy ? restore(undoneBy) : undoTurn(turn))}
        >
          {undoneBy ? "Restore" : "Undo"}
        </Button>
      )}
    </div>
  );
}
