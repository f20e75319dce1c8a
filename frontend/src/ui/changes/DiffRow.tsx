import {
  ChevronDown,
  ChevronRight,
  ChevronsDown,
  ChevronsUp,
  SquareArrowOutUpRight,
  Undo2,
  UnfoldVertical,
} from "lucide-react";
import { memo, type MouseEvent, type ReactNode } from "react";
import type { TokenNode } from "react-diff-view";
import type { FileChange } from "../../api/wire";
import { counted, IconButton } from "../kit";
import { Counts } from "./Counts";
import { FileName } from "./FileName";
import type { FileRow, Span } from "./rows";
import type { Colours, Line } from "./syntax";
import { TrustButton } from "./TrustButton";
import { isQuoted, showPath, tagsOf } from "./words";

export interface RowActions {
  fold(file: FileChange, folded: boolean): void;
  setViewed(file: FileChange, viewed: boolean): void;
  edit(file: FileChange): void;
  discard(file: FileChange, hunk?: number): void;
  open(file: FileChange, span: Span): void;
  comment(row: FileRow, line: Line): void;
  refresh(): void;
}

interface DiffRowProps {
  row: FileRow;
  root: string;
  /** If the cursor is on this row, the place among its lines. */
  cursor?: number;
  actions: RowActions;
}

/** Any row of a file but a comment. */
export const DiffRow = memo(function DiffRow({ row, root, cursor, actions }: DiffRowProps) {
  const marks = { "data-file": row.file.path, "data-cursor": cursor !== undefined || undefined };
  switch (row.kind) {
    case "file":
      return (
        <div className="review-head" {...marks}>
          <Head file={row.file} folded={row.folded} actions={actions} />
        </div>
      );
    case "note":
      return (
        <p className="review-note" {...marks}>
          {row.text}
          {row.filtered && <TrustButton folder={root} onTrusted={() => actions.refresh()} />}
        </p>
      );
    case "bar":
      return (
        <div className="review-gap" {...marks}>
          <Bar row={row} actions={actions} />
        </div>
      );
    case "line":
      return (
        <div className="diff-row" {...marks} data-cursor={undefined}>
          {row.lines.map((line, i) => (
            <Code
              key={i}
              line={line}
              isOld={row.lines.length === 2 && i === 0}
              colours={row.colours}
              hasCursor={cursor === i}
              onComment={() => line && actions.comment(row, line)}
            />
          ))}
        </div>
      );
    default:
      return <div className="review-unread" style={{ height: row.height }} />;
  }
});

// The rows move up under the pointer when one goes, so the second click of two would discard the next.
const isSingle = ({ detail }: { detail: number }) => detail < 2;

function Head({ file, folded, actions }: { file: FileChange; folded: boolean; actions: RowActions }) {
  const Chevron = folded ? ChevronRight : ChevronDown;
  const path = showPath(file.path);
  return (
    <>
      <button type="button" aria-expanded={!folded} onClick={() => actions.fold(file, !folded)}>
        <Chevron size={14} aria-hidden />
        <FileName path={file.path} />
        {[...tagsOf(file), ...(isQuoted(file.path) ? ["name is not UTF-8"] : [])].map((tag) => (
          <span key={tag} className="review-tag">
            {tag}
          </span>
        ))}
        <Counts {...file} />
      </button>
      <IconButton
        icon={SquareArrowOutUpRight}
        label={`Open ${path} in the editor`}
        disabled={file.kind === "deleted" || file.omitted === "repository" || file.omitted === "many"}
        onClick={() => actions.edit(file)}
      />
      <IconButton
        icon={Undo2}
        label={`Discard the changes to ${path}`}
        onClick={(event) => isSingle(event) && actions.discard(file)}
      />
      <label className="review-viewed">
        <input type="checkbox" checked={!!file.viewed} onChange={() => actions.setViewed(file, !file.viewed)} />
        <span>Viewed</span>
      </label>
    </>
  );
}

const stepLines = 20;

/** What Enter shows of a bar's hidden lines: those next to the hunk that follows, or after the last one. */
export function nextToOpen([from, to]: Span): Span {
  return to === Infinity ? [from, from + stepLines - 1] : [Math.max(from, to - stepLines + 1), to];
}

function Bar({ row, actions }: { row: Extract<FileRow, { kind: "bar" }>; actions: RowActions }) {
  const { file, hidden, hunk, within } = row;
  const [from, to] = hidden ?? [1, 0];
  const count = to - from + 1;
  const open = (span: Span) => () => actions.open(file, span);
  return (
    <>
      <span className="review-steps">
        {count > stepLines && from > 1 && (
          <IconButton
            icon={ChevronsDown}
            label={`Show the next ${stepLines} lines`}
            onClick={open([from, from + stepLines - 1])}
          />
        )}
        {count > stepLines && to < Infinity && (
          <IconButton
            icon={ChevronsUp}
            label={`Show the ${stepLines} lines before`}
            onClick={open([to - stepLines + 1, to])}
          />
        )}
        {count > 0 && count <= stepLines && (
          <IconButton icon={UnfoldVertical} label="Show the lines between" tabIndex={-1} onClick={open([from, to])} />
        )}
      </span>
      {hidden && (
        <button type="button" className="review-more" onClick={open(hidden)}>
          {to === Infinity ? "Show the rest" : `Show ${counted(count, "line")}`}
        </button>
      )}
      <code className="truncate">{within}</code>
      {hunk && (
        <button
          type="button"
          className="review-more"
          aria-label={`Discard hunk ${hunk} of ${showPath(file.path)}`}
          onClick={(event) => isSingle(event) && actions.discard(file, hunk)}
        >
          <Undo2 size={12} aria-hidden />
          Discard hunk
        </button>
      )}
    </>
  );
}

const signs = { insert: "+", delete: "−", normal: "" };
const maxDrawnWidth = 5000;

interface CodeProps {
  line: Line | undefined;
  /** It is in the left of two columns. */
  isOld: boolean;
  colours: Colours;
  hasCursor: boolean;
  onComment: () => void;
}

// One column of numbers and one of signs leave the code most of a narrow panel.
function Code({ line, isOld, colours, hasCursor, onComment }: CodeProps) {
  if (!line) return <div className="diff-line diff-absent" />;
  const { type, text, oldNumber, newNumber } = line;
  const cut = text.length - maxDrawnWidth;
  // Not on the click: an empty comment above goes at the press, and another line comes under the pointer.
  const onMouseDown = (event: MouseEvent) => {
    if (event.button !== 0) return;
    event.preventDefault();
    onComment();
  };
  return (
    <div className={`diff-line diff-${type}`} data-cursor={hasCursor || undefined}>
      <span className="diff-gutter" data-sign={signs[type]} onMouseDown={onMouseDown}>
        {isOld || type === "delete" ? oldNumber : newNumber}
      </span>
      <span className="diff-code">
        {colours(line)?.map(drawToken) ?? text.slice(0, maxDrawnWidth)}
        {cut > 0 && <i className="muted"> and {counted(cut, "more character")}</i>}
      </span>
    </div>
  );
}

function drawToken(token: TokenNode, i: number): ReactNode {
  if (token.type === "text") return token.value as string;
  const classes = (token.properties as { className?: string[] } | undefined)?.className;
  return (
    <span key={i} className={token.type === "edit" ? "diff-edit" : classes?.join(" ")}>
      {token.children?.map(drawToken) ?? (token.value as string)}
    </span>
  );
}
