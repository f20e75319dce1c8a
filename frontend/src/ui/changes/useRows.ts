import { useMemo, useState } from "react";
import type { Changes, FileChange } from "../../api/wire";
import type { Remark } from "./edits";
import type { Loaded } from "./loader";
import { rowMaker, rowsElsewhere, type Row, type Span } from "./rows";

export interface RowSources {
  changes: Changes;
  /** Those of `changes` that the filter lets through. */
  files: FileChange[];
  diffs: Loaded["diffs"];
  remarks: Remark[];
  sideBySide: boolean;
}

/** A file with more changed lines begins folded: it is mostly one that a tool wrote. */
const maxOpenLines = 2000;

const none: never[] = [];

/** A review's rows, and the means to fold its files and to open their context. */
export function useRows({ changes, files, diffs, remarks, sideBySide }: RowSources) {
  const [make] = useState(rowMaker);
  // A fold holds until the file is marked as viewed, or loses that mark.
  const [folds, setFolds] = useState<ReadonlyMap<string, { viewed: boolean; folded: boolean }>>(new Map());
  const [opened, setOpened] = useState<ReadonlyMap<string, Span[]>>(new Map());

  const rows = useMemo((): Row[] => {
    const owners = new Map<string, string>();
    for (const { path, old_path } of changes.files) if (old_path) owners.set(old_path, path);
    const listed = new Set(changes.files.map(({ path }) => path));
    const byFile = new Map<string | undefined, Remark[]>();
    for (const remark of remarks) {
      const own = listed.has(remark.path) ? remark.path : undefined;
      const owner = remark.removed ? (owners.get(remark.path) ?? own) : (own ?? owners.get(remark.path));
      byFile.set(owner, [...(byFile.get(owner) ?? []), remark]);
    }
    const sections = files.map((file) => {
      const { path, viewed = false, added, removed, omitted } = file;
      const fold = folds.get(path);
      const folded = fold?.viewed === viewed ? fold.folded : viewed || (!omitted && added + removed > maxOpenLines);
      return {
        file,
        folded,
        sideBySide,
        diff: diffs.get(path),
        opened: opened.get(path) ?? none,
        remarks: byFile.get(path) ?? none,
      };
    });
    return [...rowsElsewhere(byFile.get(undefined) ?? none), ...make(sections)];
  }, [changes, files, diffs, remarks, sideBySide, folds, opened, make]);

  const controls = useMemo(
    () => ({
      fold: ({ path, viewed = false }: FileChange, folded: boolean) =>
        setFolds((old) => new Map(old).set(path, { viewed, folded })),
      open: ({ path }: FileChange, span: Span) =>
        setOpened((old) => new Map(old).set(path, [...(old.get(path) ?? []), span])),
    }),
    [],
  );
  return [rows, controls] as const;
}
