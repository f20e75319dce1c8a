import { GitBranch, MessageSquareText } from "lucide-react";
import { MaxListedFiles, type Changes } from "../../api/wire";
import { Banner, counted, Folded, formatMoment } from "../kit";
import { Counts } from "./Counts";
import { TrustButton } from "./TrustButton";
import { omissions, showPath, titleOf } from "./words";

interface SummaryProps {
  changes: Changes;
  /** Nothing else on screen gives the turn's prompt. */
  namesTurn: boolean;
}

/** What is compared, how much of it has been viewed, and what the diff leaves out. */
export function Summary({ changes, namesTurn }: SummaryProps) {
  const { root, branch, base, turn, files, total } = changes;
  const viewed = files.filter((file) => file.viewed).length;
  const leftOut = turn?.checkpoint.left_out ?? [];
  const Icon = turn && namesTurn ? MessageSquareText : GitBranch;
  return (
    <div className="review-facts">
      <p className="review-summary">
        <Icon size={14} aria-hidden />
        <span className="truncate" title={turn && titleOf(turn)}>
          {turn && namesTurn ? titleOf(turn) : <b>{branch}</b>}
          {turn && !namesTurn && ` · the turn of ${formatMoment(turn.began_at)}`}
          {!turn && base && ` against ${base}`}
        </span>
        {turn?.checkpoint.undone_by && <span className="review-tag">undone</span>}
        <span className="review-total">
          {total > 0 && `${viewed > 0 ? `${viewed} of ` : ""}${counted(total, "file")}${viewed > 0 ? " viewed" : ""}`}
        </span>
        <Counts {...changes} />
      </p>
      {turn?.checkpoint.shared && (
        <Banner>
          Another agent worked in this folder meanwhile, so this diff is the folder's, and not this turn's alone.
        </Banner>
      )}
      {leftOut.length > 0 && (
        <Banner actions={leftOut.some(({ why }) => why === "filtered") && <TrustButton folder={root} />}>
          Left out of this turn's checkpoint, and so not undone with it:
          <Folded
            className="muted"
            lines={2}
            text={leftOut.map(({ path, why }) => `${showPath(path)} (${omissions[why].toLowerCase()})`).join("\n")}
          />
        </Banner>
      )}
      {total > files.length && (
        <Banner>
          A review lists {counted(MaxListedFiles, "file")}, and leaves out the other{" "}
          {(total - files.length).toLocaleString("en")}.
        </Banner>
      )}
    </div>
  );
}
