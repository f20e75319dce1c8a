import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { Decoration, Diff, getChangeKey, Hunk, type ChangeData, type RenderGutter } from "react-diff-view";
import { CommentBox } from "./CommentBox";
import { anchor, placeOf, type Comment } from "./comments";
import { addComment, editComment } from "./drafts";
import { colour, parseHunks, reveal } from "./syntax";

interface LinesProps {
  terminal: string;
  path: string;
  text: string;
  comments: Comment[];
}

const signs = { insert: "+", delete: "−", normal: "" };

// One column of numbers and one of signs leave the code most of a narrow panel.
const gutter: RenderGutter = ({ change, side }) => (side === "old" ? placeOf(change).line : signs[change.type]);

const steps: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: 20, PageUp: -20 };

/** One file's diff. It is a single stop for Tab, with a cursor of its own. */
export function Lines({ terminal, path, text, comments }: LinesProps) {
  const hunks = useMemo(() => parseHunks(text), [text]);
  const tokens = useMemo(() => colour(hunks, path), [hunks, path]);
  const changes = useMemo(() => hunks.flatMap((hunk) => hunk.changes), [hunks]);
  const box = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState(() => changes.findIndex((change) => change.type !== "normal"));
  const current = changes[Math.min(cursor, changes.length - 1)];

  const anchored = comments.map((comment) => ({ comment, at: anchor(comment, changes) }));
  useEffect(() => {
    for (const { comment, at } of anchored) {
      if (at && placeOf(at).line !== comment.line) editComment(terminal, comment.id, placeOf(at));
    }
  });
  const widgets: Record<string, ReactNode[]> = {};
  for (const { comment, at } of anchored) {
    if (at) (widgets[getChangeKey(at)] ??= []).push(<CommentBox key={comment.id} {...{ terminal, comment }} />);
  }

  // It reads the page rather than `comments`, so that typing a comment does not redraw every line.
  const events = useMemo(() => {
    const begin = (change: ChangeData) => {
      setCursor(changes.indexOf(change));
      const existing = rowOf(box.current, change)?.nextElementSibling?.querySelector("textarea");
      if (existing) existing.focus();
      else addComment(terminal, { path, ...placeOf(change) });
    };
    return { begin, gutter: { onClick: ({ change }: { change: ChangeData | null }) => change && begin(change) } };
  }, [changes, terminal, path]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== box.current || event.ctrlKey || event.metaKey || event.altKey || !current) return;
    const step = steps[event.key];
    if (step) {
      const next = Math.max(0, Math.min(changes.length - 1, changes.indexOf(current) + step));
      setCursor(next);
      rowOf(box.current, changes[next] ?? current)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" || event.key === "c") events.begin(current);
    else return;
    event.preventDefault();
  };

  return (
    <div
      className="changes-lines"
      ref={box}
      role="group"
      aria-label={`Lines of ${reveal(path)}. The arrow keys move, and Enter comments.`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {anchored.map(({ comment, at }) => !at && <CommentBox key={comment.id} {...{ terminal, comment }} adrift />)}
      <Diff
        viewType="unified"
        diffType="modify"
        {...{ hunks, tokens, widgets }}
        selectedChanges={current ? [getChangeKey(current)] : []}
        renderGutter={gutter}
        gutterEvents={events.gutter}
      >
        {(all) =>
          all.flatMap((hunk, i) => [
            ...(i > 0 || hunk.newStart > 1
              ? [<Decoration key={`gap ${i}`}>{hunk.content.replace(/^@@.*?@@/, "⋯")}</Decoration>]
              : []),
            <Hunk key={i} hunk={hunk} />,
          ])
        }
      </Diff>
      <span className="sr-only" aria-live="polite">
        {current && `${signs[current.type]} ${placeOf(current).line}: ${current.content.slice(0, 200)}`}
      </span>
    </div>
  );
}

function rowOf(box: HTMLElement | null, change: ChangeData): Element | null | undefined {
  return box?.querySelector(`[data-change-key="${getChangeKey(change)}"]`)?.parentElement;
}
