import { ChevronDown, ChevronRight, MessageSquare, SquareArrowOutUpRight } from "lucide-react";
import { useState } from "react";
import { host } from "../../api/link";
import { useAnswer } from "../../state/useAnswer";
import type { ChangesRequest, FileChange, Omission } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { formatBytes, IconButton, Spinner, toastError } from "../kit";
import { CommentBox } from "./CommentBox";
import type { Comment } from "./comments";
import { Counts } from "./Counts";
import { Lines } from "./Lines";
import { reveal } from "./syntax";

interface FileSectionProps {
  request: ChangesRequest;
  root: string;
  file: FileChange;
  comments: Comment[];
  openAtFirst: boolean;
}

export function FileSection({ request, root, file, comments, openAtFirst }: FileSectionProps) {
  const [open, setOpen] = useState(openAtFirst || comments.length > 0);
  const Chevron = open ? ChevronDown : ChevronRight;
  const path = reveal(file.path);
  const nameAt = path.lastIndexOf("/") + 1;
  const edit = async () => {
    const { terminal } = await host.call("file.open", { path: `${root}/${file.path}` });
    if (terminal) selectTerminal(terminal);
  };
  return (
    <div className="changes-file" data-file={file.path}>
      <div className="changes-file-head">
        <button type="button" aria-expanded={open} title={path} onClick={() => setOpen(!open)}>
          <Chevron size={14} aria-hidden />
          <span className="changes-path">
            <span className="truncate muted">{path.slice(0, nameAt)}</span>
            <span className="truncate">{path.slice(nameAt)}</span>
          </span>
          {file.kind !== "modified" && (
            <span className="changes-kind">{file.kind === "added" ? "new" : file.kind}</span>
          )}
          {!open && comments.length > 0 && <MessageSquare size={13} role="img" aria-label="has comments" />}
          <Counts {...file} />
        </button>
        <IconButton
          icon={SquareArrowOutUpRight}
          label={`Open ${path} in the editor`}
          disabled={file.kind === "deleted" || file.omitted === "repository"}
          onClick={() => void edit().catch(toastError)}
        />
      </div>
      {open && file.old_path && <p className="changes-note">Was {reveal(file.old_path)}</p>}
      {open && <Body {...{ request, file, comments }} />}
    </div>
  );
}

const omissions: Record<Omission, string> = {
  binary: "Binary file",
  huge: "Too large to show",
  repository: "A repository of its own",
  filtered: "Goes through a filter that is not trusted",
  many: "Too many new files to show",
  unreadable: "Cannot be read",
};

function Body({ request, file, comments }: Pick<FileSectionProps, "request" | "file" | "comments">) {
  const { path, old_path } = file;
  const terminal = request.terminal ?? request.folder ?? "";
  const { data, error } = useAnswer("changes.diff", file.omitted ? null : { ...request, path, old_path }, file.stamp);
  if (data?.hunks) return <Lines {...{ terminal, path, comments }} text={data.hunks} />;

  const omitted = file.omitted ?? data?.omitted;
  // The host cannot tell the two apart once the file is gone.
  const vague = omitted === "binary" && file.kind === "deleted";
  const note = omitted
    ? (vague ? "Binary, or too large to show" : omissions[omitted]) +
      (file.bytes > 0 ? ` (${formatBytes(file.bytes)})` : "")
    : data && (file.kind === "added" ? "Empty file" : "No lines changed");
  if (!note && !error) {
    return (
      <p className="changes-note">
        <Spinner label="Reading…" />
      </p>
    );
  }
  return (
    <>
      <p className="changes-note">{error ?? note}</p>
      {comments.map((comment) => (
        <CommentBox key={comment.id} {...{ terminal, comment }} adrift />
      ))}
    </>
  );
}
