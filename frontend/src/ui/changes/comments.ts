// Review comments, as plain data: where each belongs in a diff that keeps changing, and what the agent is sent.
import type { ChangeData } from "react-diff-view";

export interface Comment {
  id: number;
  path: string;
  /** Whether it is on a removed line, whose number is then the old file's. */
  removed: boolean;
  line: number;
  /** The line as it was when the comment was begun. */
  code: string;
  text: string;
}

export function placeOf(change: ChangeData): Pick<Comment, "removed" | "line" | "code"> {
  const line = change.type === "normal" ? change.newLineNumber : change.lineNumber;
  return { removed: change.type === "delete", line, code: change.content };
}

/** The nearest line that still reads the same, since the agent may go on editing during a review. */
export function anchor(comment: Comment, changes: ChangeData[]): ChangeData | undefined {
  const distance = (change: ChangeData) => Math.abs(placeOf(change).line - comment.line);
  return changes
    .filter((change) => change.content === comment.code && (change.type === "delete") === comment.removed)
    .reduce<ChangeData | undefined>(
      (best, next) => (best && distance(best) <= distance(next) ? best : next),
      undefined,
    );
}

export function written(comments: Comment[]): Comment[] {
  return comments.filter((comment) => comment.text.trim() !== "");
}

export function countComments({ length }: Comment[]): string {
  return length === 1 ? "1 comment" : `${length} comments`;
}

const maxQuoted = 200;

export function reviewMessage(comments: Comment[]): string {
  const parts = written(comments)
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, removed, code, text }) => {
      const quoted = code.trim().slice(0, maxQuoted);
      return [`${path}:${line}${removed ? " (removed line)" : ""}`, quoted && `> ${quoted}`, text.trim()];
    })
    .map((lines) => lines.filter(Boolean).join("\n"));
  return ["Please address these review comments on your changes.", ...parts].join("\n\n");
}
