import {
  useCallback,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
  type Ref,
} from "react";
import { flushSync } from "react-dom";
import { host } from "../../api/link";
import type { FileChange } from "../../api/wire";
import { selectTerminal } from "../../state/focus";
import { LongList, toastError, type LongListHandle } from "../kit";
import { CommentBox } from "./CommentBox";
import { DiffRow, nextToOpen, type RowActions } from "./DiffRow";
import { beginComment } from "./edits";
import type { Loader } from "./loader";
import { commentKey, fileKey, isOn, type Row } from "./rows";
import { discard } from "./undo";
import { useRows, type RowSources } from "./useRows";
import { joinPath } from "./words";

export interface DiffsHandle {
  showFile(path: string): void;
  nextComment(): void;
  focus(): void;
}

interface DiffsProps extends RowSources {
  ref: Ref<DiffsHandle>;
  /** What `files` were filtered by. */
  query: string;
  /** When the comments were asked for. */
  askedAt: number;
  loader: Loader;
  /** Tells of the file that is being read. */
  onCurrent: (path: string | undefined) => void;
  onFind: () => void;
}

const help =
  "Diffs. The arrow keys move, Enter comments, N and P go to the next and the previous file, V marks one as viewed, and a slash finds one.";

/** Every file's diff, as one list with a cursor of its own. */
export function Diffs({ ref, query, askedAt, loader, onCurrent, onFind, ...sources }: DiffsProps) {
  const { changes, files, remarks } = sources;
  const [rows, controls] = useRows(sources);
  const list = useRef<LongListHandle<Row>>(null);
  const [cursor, setCursor] = useState<string>();
  const [side, setSide] = useState(1);

  const go = useCallback((key: string, where?: "top") => {
    flushSync(() => setCursor(key));
    return list.current?.show(key, where);
  }, []);
  const write = useCallback(
    (name: string) => list.current?.show(commentKey(name))?.querySelector("textarea")?.focus(),
    [],
  );

  // The actions stay the same, so that typing a comment redraws no line.
  const latest = useRef(sources);
  useLayoutEffect(() => void (latest.current = sources));
  const actions = useMemo((): RowActions => {
    // A file that folds while its heading is stuck to the top would take the view along to a later one.
    const holdHead = (file: FileChange) => go(fileKey(file.path));
    return {
      fold(file, folded) {
        holdHead(file);
        controls.fold(file, folded);
      },
      setViewed(file, viewed) {
        holdHead(file);
        controls.fold({ ...file, viewed }, viewed);
        loader.setViewed(file.path, viewed).catch(toastError);
      },
      edit({ path }) {
        host
          .call("file.open", { path: joinPath(latest.current.changes.root, path) })
          .then(({ terminal }) => terminal && selectTerminal(terminal), toastError);
      },
      discard(file, hunk) {
        list.current?.focus();
        void discard(latest.current.changes, file, hunk).then(loader.refresh);
      },
      open(file, span) {
        list.current?.focus();
        controls.open(file, span);
        loader.widen(file.path).catch(toastError);
      },
      comment({ key, file }, line) {
        const { changes, remarks } = latest.current;
        const removed = line.type === "delete";
        const path = removed ? (file.old_path ?? file.path) : file.path;
        const place = removed
          ? { state: changes.from, line: line.oldNumber }
          : { state: changes.to, line: line.newNumber };
        const unsent = remarks.find((remark) => remark.path === path && !remark.sent && isOn(remark, line));
        const name =
          unsent?.name ??
          flushSync(() => beginComment({ folder: changes.root, path, removed, code: line.text, ...place }));
        setCursor(key);
        write(name);
      },
      refresh: () => void loader.refresh(),
    };
  }, [controls, loader, go, write]);

  /** The row under the cursor while that is in sight, and else the first that is. */
  const here = useCallback(() => {
    const seen = list.current?.inSight() ?? [];
    return seen.find(({ key }) => key === cursor) ?? seen[0];
  }, [cursor]);

  const onNear = useCallback(
    (near: Row[]) => {
      const unfolded = near.filter(
        ({ kind }) => kind === "unread" || kind === "line" || kind === "bar" || kind === "note",
      );
      loader.want([...new Set(unfolded.flatMap(({ file }) => file?.path ?? []))]);
      onCurrent(here()?.file?.path);
    },
    [loader, onCurrent, here],
  );

  const firstKey = useRef<string>(undefined);
  firstKey.current = rows[0]?.key;
  useEffect(() => queueMicrotask(() => firstKey.current && list.current?.show(firstKey.current, "top")), [query]);

  const indexOf = (row: Row | undefined) => rows.findIndex(({ key }) => key === row?.key);
  const nextComment = () => {
    const comments = [...rows.slice(indexOf(here()) + 1), ...rows].filter((row) => row.kind === "comment");
    if (!comments[0]) return;
    go(comments[0].key);
    write(comments[0].name);
  };
  useImperativeHandle(ref, () => ({
    showFile: (path) => void go(fileKey(path), "top"),
    nextComment,
    focus: () => list.current?.focus(),
  }));

  const placeOf = (row: Row) => (row.kind === "line" && !row.lines[side] ? row.lines.findIndex(Boolean) : side);
  const move = (row: Row, by: number) => {
    const next =
      row.key === cursor ? rows[indexOf(row) + by] : (list.current?.inSight().at(row.heading ? 0 : 2) ?? row);
    if (next) go(next.key);
  };
  const turnTo = (row: Row, by: number) => {
    const next = files[files.findIndex(({ path }) => path === row.file?.path) + by];
    if (next) go(fileKey(next.path), "top");
  };
  const press = (row: Row) => {
    if (row.kind === "comment") write(row.name);
    else if (row.kind === "file") actions.fold(row.file, !row.folded);
    else if (row.kind === "line") actions.comment(row, row.lines[placeOf(row)]!);
    else if (row.kind === "bar" && row.hidden) actions.open(row.file, nextToOpen(row.hidden));
  };
  const view = (row: Row) => {
    const { file } = row;
    if (!file) return;
    flushSync(() => actions.setViewed(file, !file.viewed));
    const next = files.slice(files.findIndex(({ path }) => path === file.path) + 1).find(({ viewed }) => !viewed);
    if (next && !file.viewed) go(fileKey(next.path), "top");
  };
  const keys: Record<string, (row: Row) => void> = {
    ArrowDown: (row) => move(row, 1),
    ArrowUp: (row) => move(row, -1),
    j: (row) => move(row, 1),
    k: (row) => move(row, -1),
    ArrowLeft: () => setSide(0),
    ArrowRight: () => setSide(1),
    n: (row) => turnTo(row, 1),
    p: (row) => turnTo(row, -1),
    Home: () => go(rows[0]!.key),
    End: () => go(rows.at(-1)!.key),
    Enter: press,
    c: press,
    v: view,
    "/": onFind,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, target, currentTarget, ctrlKey, metaKey, altKey } = event;
    const isTaken = target instanceof HTMLTextAreaElement || (key === "Enter" && target !== currentTarget);
    const row = here();
    if (!keys[key] || !row || isTaken || ctrlKey || metaKey || altKey) return;
    event.preventDefault();
    list.current?.focus();
    keys[key](row);
  };

  // Side by side, a selection keeps to the column in which it began.
  const onPointerDown = ({ target, currentTarget }: PointerEvent<HTMLElement>) => {
    const line = target instanceof Element ? target.closest(".diff-line") : null;
    currentTarget.dataset.selects = line?.nextElementSibling ? "old" : "new";
  };

  const named = new Map(remarks.map((remark) => [remark.name, remark]));
  const draw = (row: Row) => {
    const hasCursor = row.key === cursor;
    if (row.kind === "elsewhere") return <p className="review-head review-elsewhere">Comments on other files</p>;
    if (row.kind !== "comment")
      return <DiffRow {...{ row, actions }} root={changes.root} cursor={hasCursor ? placeOf(row) : undefined} />;
    return (
      <div data-cursor={hasCursor || undefined}>
        <CommentBox
          remark={named.get(row.name)!}
          askedAt={askedAt}
          apart={row.apart}
          onLeave={() => list.current?.focus()}
        />
      </div>
    );
  };

  return (
    <LongList
      ref={list}
      className="review-rows"
      role="group"
      aria-label={help}
      tabIndex={0}
      items={rows}
      {...{ draw, onNear, onKeyDown, onPointerDown }}
    />
  );
}
