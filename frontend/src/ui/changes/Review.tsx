import { Check, ChevronDown, CircleAlert, Columns2, History, ListTree } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import type { Changes } from "../../api/wire";
import { arrange } from "../../state/arrange";
import { bestFirst } from "../../state/match";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Banner, Button, EmptyState, formatMoment, IconButton, Spinner, toastError } from "../kit";
import { lastToWork } from "./checkout";
import { clearOfToasts } from "./clearOfToasts";
import { Diffs, type DiffsHandle } from "./Diffs";
import { useRemarks } from "./edits";
import { FileList } from "./FileList";
import { Foot } from "./Foot";
import { pickScope, requestFor, scopeTitle, type Scope } from "./scope";
import { Summary } from "./Summary";
import { pickRestore } from "./undo";
import { useLoaded } from "./useLoaded";
import { missing } from "./words";

/** A whole review of a checkout, which begins with its changes against its base. It fills its parent. */
export function Review({ folder }: { folder: string }) {
  const [chosen, setChosen] = useState<{ folder: string; scope: Scope }>();
  const scope = chosen?.folder === folder ? chosen.scope : "all";
  return <ScopedReview key={folder} {...{ folder, scope }} onScope={(scope) => setChosen({ folder, scope })} />;
}

interface ScopedReviewProps {
  folder: string;
  scope: Scope;
  onScope: (scope: Scope) => void;
  /** Side by side was asked for, and does not fit. */
  onNeedRoom?: () => void;
  /** Draws what stands under the review, given whether comments wait to be sent. */
  below?: (unsent: boolean) => ReactNode;
}

/** The widths from which two columns of code fit, and the list of files beside the code. */
const twoColumnsPx = 680;
const listBesidePx = 920;

/** A review that is opened again, or moves between the panel and the stage, goes on at this file. */
let lastRead: { asked?: string; path?: string } = {};

export function ScopedReview({ folder, scope, onScope, onNeedRoom, below }: ScopedReviewProps) {
  const worker = usePage((state) => (scope === "last" ? lastToWork(folder, state)?.id : undefined));
  const request = requestFor(folder, scope, worker);
  const asked = JSON.stringify(request);
  const [loaded, loader] = useLoaded(folder, request);
  const { changes, error, comments, askedAt } = loaded;
  const root = changes?.root ?? folder;
  const remarks = useRemarks(comments, askedAt, root);
  const undos = useAnswer("undo.list", changes ? { folder: root } : null, askedAt).data ?? [];

  const [frame, width] = useWidth();
  const [listed, setListed] = useState<boolean>();
  const showsList = !!changes?.total && (listed ?? width >= listBesidePx);
  const [filter, setFilter] = useState("");
  const query = showsList ? filter : "";
  const files = useMemo(
    () => bestFirst(changes?.files ?? [], query, ({ path }) => ({ label: path })),
    [changes, query],
  );
  const [current, setCurrent] = useState<string>();
  const diffs = useRef<DiffsHandle>(null);
  const findFile = useCallback(() => {
    flushSync(() => setListed(true));
    frame.current?.querySelector<HTMLInputElement>(".review-files input")?.select();
  }, [frame]);

  const fits = width >= twoColumnsPx;
  const sideBySide = usePage((state) => !!state.layout.sideBySide) && fits;
  const toggleSides = () => {
    arrange((layout) => ({ ...layout, sideBySide: !sideBySide }));
    if (!fits) onNeedRoom?.();
  };

  // The panel or the screen around it has the keys until there are rows to give them to.
  const hasRows = !!changes;
  useEffect(() => {
    const holder = document.activeElement;
    if (holder !== document.body && holder?.contains(frame.current)) diffs.current?.focus();
  }, [hasRows, frame]);

  useEffect(() => {
    const { path } = lastRead;
    if (hasRows && lastRead.asked === asked && path !== undefined) queueMicrotask(() => diffs.current?.showFile(path));
  }, [hasRows, asked]);
  useEffect(() => {
    if (hasRows && current !== undefined) lastRead = { asked, path: current === files[0]?.path ? undefined : current };
  }, [hasRows, asked, current, files]);

  const nothing = changes?.total === 0 && <Nothing {...{ changes, scope }} />;
  return (
    <div className="review" ref={frame} data-wide={width >= listBesidePx} tabIndex={-1}>
      <div className="review-bar">
        <Button
          className="review-scope"
          aria-haspopup="dialog"
          title="Which changes are shown"
          onClick={() => void pickScope(root, scope, changes, onScope).catch(toastError)}
        >
          <span className="truncate">{scopeTitle(scope)}</span>
          <ChevronDown size={14} aria-hidden />
        </Button>
        {undos.length > 0 && (
          <IconButton
            icon={History}
            label="Restore what was undone or discarded"
            onClick={() => void pickRestore(root).catch(toastError)}
          />
        )}
        <IconButton
          icon={ListTree}
          label="List of files"
          aria-pressed={showsList}
          disabled={!changes?.total}
          onClick={() => (showsList ? setListed(false) : findFile())}
        />
        {(fits || onNeedRoom) && (
          <IconButton icon={Columns2} label="Side by side" aria-pressed={sideBySide} onClick={toggleSides} />
        )}
      </div>
      {changes && <Summary changes={changes} namesTurn={scope === "last"} />}
      {changes && error && <Banner tone="error">{error}</Banner>}
      <div className="review-main">
        {showsList && (
          <FileList
            {...{ files, filter, current, remarks, loader }}
            onFilter={setFilter}
            onShow={(path) => diffs.current?.showFile(path)}
            onLeave={() => diffs.current?.focus()}
          />
        )}
        {changes ? (
          <div className="review-diffs">
            {nothing}
            {changes.total > 0 && files.length === 0 && <EmptyState title="No file matches" />}
            <Diffs
              key={asked}
              ref={diffs}
              {...{ changes, files, query, remarks, askedAt, loader, sideBySide }}
              diffs={loaded.diffs}
              onCurrent={setCurrent}
              onFind={findFile}
            />
          </div>
        ) : error || !request ? (
          <EmptyState icon={CircleAlert} title="No changes to show">
            {error ?? "No agent has taken a turn here yet."}
          </EmptyState>
        ) : (
          <div className="empty late">
            <Spinner label="Comparing…" />
          </div>
        )}
      </div>
      <div className="review-bottom" ref={clearOfToasts}>
        {changes && (
          <Foot
            {...{ changes, remarks }}
            onReviewed={() => onScope("unreviewed")}
            onNextComment={() => diffs.current?.nextComment()}
          />
        )}
        {below?.(remarks.some(({ text, sent }) => !sent && text.trim() !== ""))}
      </div>
    </div>
  );
}

function Nothing({ changes, scope }: { changes: Changes; scope: Scope }) {
  const { turn, branch, base, reviewed_at } = changes;
  if (turn?.checkpoint.missing) {
    return (
      <EmptyState icon={CircleAlert} title="This turn has no checkpoint">
        {missing[turn.checkpoint.missing]} Its changes cannot be shown or undone by themselves.
      </EmptyState>
    );
  }
  if (turn) return <EmptyState icon={Check} title={turn.ended_at ? "This turn changed no files" : "No changes yet"} />;
  if (scope === "unreviewed" && reviewed_at) {
    return (
      <EmptyState icon={Check} title="Nothing new">
        No file has changed since your review of {formatMoment(reviewed_at)}.
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Check} title="Nothing has changed">
      {branch} has nothing that {base || "its last commit"} lacks.
    </EmptyState>
  );
}

function useWidth() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(frame.current?.clientWidth ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  return [frame, width] as const;
}
