import { Check, Trash2 } from "lucide-react";
import { MaxCommentBytes } from "../../api/wire";
import { Button, IconButton } from "../kit";
import { resolveComment, useText, writeComment, type Remark } from "./edits";
import { spellHidden } from "./syntax";
import { showPath } from "./words";

interface CommentBoxProps {
  remark: Remark;
  askedAt: number;
  /** It is not right below its line, and so quotes it. */
  apart: boolean;
  /** Gives the keys back to the diffs. */
  onLeave: () => void;
}

/** A comment is kept as it is typed, so there is nothing to save. An empty one goes by itself. */
export function CommentBox({ remark, askedAt, apart, onLeave }: CommentBoxProps) {
  const { path, line, removed, code, outdated, sent, problem } = remark;
  const text = useText(remark, askedAt);
  const place = `${showPath(path)}:${line}`;
  const resolve = () => {
    onLeave();
    resolveComment(remark);
  };
  return (
    <div className="review-comment" data-sent={sent}>
      {apart && (
        <p className="review-quote">
          {outdated && <span className="review-tag review-outdated">outdated</span>}
          <span className="truncate">{removed ? `${place} (removed)` : place}</span>
          <code className="truncate">{spellHidden(code.trim())}</code>
        </p>
      )}
      {/* An unseen copy of the text gives the box its height. */}
      <div className="review-text" data-text={text.slice(0, MaxCommentBytes)}>
        <textarea
          className="input"
          aria-label={`Comment on ${place}`}
          placeholder="What should change here?"
          rows={1}
          value={text}
          onChange={(event) => writeComment(remark, event.target.value)}
          // The box keeps the keys while another window is in front.
          onBlur={({ target }) => text.trim() === "" && document.activeElement !== target && resolveComment(remark)}
          onKeyDown={(event) => {
            const leaves = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
            if (!leaves || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.stopPropagation();
            onLeave();
          }}
        />
      </div>
      <div className="review-comment-actions">
        {sent && <span className="review-tag">sent</span>}
        {sent ? (
          <Button variant="ghost" icon={Check} aria-label={`Resolve the comment on ${place}`} onClick={resolve}>
            Resolve
          </Button>
        ) : (
          <IconButton icon={Trash2} label={`Delete the comment on ${place}`} onClick={resolve} />
        )}
      </div>
      {problem && (
        <p className="review-problem" role="alert">
          Not saved: {problem}
        </p>
      )}
    </div>
  );
}
