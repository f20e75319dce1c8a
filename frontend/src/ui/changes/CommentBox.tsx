import { Trash2 } from "lucide-react";
import { IconButton } from "../kit";
import type { Comment } from "./comments";
import { dropComments, editComment } from "./drafts";
import { reveal } from "./syntax";

interface CommentBoxProps {
  terminal: string;
  comment: Comment;
  /** Its line is not on screen, so it quotes it. */
  adrift?: boolean;
}

/** A comment is kept as it is typed, so there is nothing to save. An empty one goes by itself. */
export function CommentBox({ terminal, comment, adrift }: CommentBoxProps) {
  const { id, path, line, code, text } = comment;
  const place = `${reveal(path)}:${line}`;
  const leave = (from: HTMLElement) => from.closest<HTMLElement>(".changes-lines, .panel-body")?.focus();
  return (
    <div className="review-comment">
      {adrift && (
        <p className="review-quote truncate">
          {place} no longer reads <code>{code.trim()}</code>
        </p>
      )}
      <textarea
        className="input"
        aria-label={`Comment on ${place}`}
        placeholder="What should change here?"
        rows={Math.min(8, Math.max(2, text.split("\n").length))}
        autoFocus={text === ""}
        value={text}
        onChange={(event) => editComment(terminal, id, { text: event.target.value })}
        onBlur={() => text.trim() === "" && dropComments(terminal, [comment])}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          leave(event.currentTarget);
        }}
      />
      <IconButton
        icon={Trash2}
        label={`Delete the comment on ${place}`}
        onClick={(event) => {
          leave(event.currentTarget);
          dropComments(terminal, [comment]);
        }}
      />
    </div>
  );
}
