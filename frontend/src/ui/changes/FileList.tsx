import { MessageSquare } from "lucide-react";
import { useEffect, useMemo, useRef, type KeyboardEvent } from "react";
import type { FileChange } from "../../api/wire";
import { Clipped, LongList, toastError, type LongListHandle } from "../kit";
import { Counts } from "./Counts";
import type { Remark } from "./edits";
import type { Loader } from "./loader";
import { showPath, splitPath } from "./words";

interface FileListProps {
  files: FileChange[];
  filter: string;
  /** The path of the file that is being read. */
  current: string | undefined;
  remarks: Remark[];
  loader: Loader;
  onFilter: (filter: string) => void;
  onShow: (path: string) => void;
  /** Gives the keys to the diffs. */
  onLeave: () => void;
}

/** A file, or without one the folder of the files that follow. */
interface Item {
  key: string;
  height: number;
  folder: string;
  name?: string;
  file?: FileChange;
}

const height = 26;

function itemsOf(files: FileChange[]): Item[] {
  const items: Item[] = [];
  for (const file of files) {
    const [folder, name] = splitPath(file.path);
    // No path begins with a slash.
    if (folder !== "" && folder !== items.at(-1)?.folder) items.push({ key: `/${file.path}`, height, folder });
    items.push({ key: file.path, height, folder, name, file });
  }
  return items;
}

export function FileList({ files, filter, current, remarks, loader, onFilter, onShow, onLeave }: FileListProps) {
  const items = useMemo(() => itemsOf(files), [files]);
  const list = useRef<LongListHandle<Item>>(null);
  // `show` draws at once, which React does not allow within an effect.
  useEffect(() => queueMicrotask(() => current !== undefined && list.current?.show(current)), [current]);
  const commented = new Set(remarks.map(({ path }) => path));

  const steer = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = step && files[files.findIndex(({ path }) => path === current) + step];
    if (next) onShow(next.path);
    else if (event.key === "Escape" && filter !== "") onFilter("");
    else if (event.key === "Enter" || event.key === "Escape") onLeave();
    else if (!step) return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <nav className="review-files" aria-label="Changed files">
      <input
        className="input"
        aria-label="Filter files"
        placeholder="Filter files"
        value={filter}
        maxLength={200}
        spellCheck={false}
        onChange={(event) => onFilter(event.target.value)}
        onKeyDown={steer}
      />
      <LongList
        ref={list}
        items={items}
        tabIndex={0}
        onKeyDown={steer}
        draw={({ file, folder, name }) =>
          !file ? (
            <p className="review-folder" title={folder}>
              <Clipped text={folder.slice(0, -1)} />
            </p>
          ) : (
            <div
              className="review-file"
              data-nested={folder !== ""}
              data-kind={file.kind}
              data-viewed={!!file.viewed}
              aria-current={file.path === current}
            >
              <input
                type="checkbox"
                tabIndex={-1}
                aria-label={`Viewed: ${showPath(file.path)}`}
                checked={!!file.viewed}
                onChange={() => void loader.setViewed(file.path, !file.viewed).catch(toastError)}
              />
              <button
                type="button"
                tabIndex={-1}
                onClick={() => {
                  onShow(file.path);
                  onLeave();
                }}
              >
                <bdi className="truncate" title={folder + name}>
                  {name}
                </bdi>
                {commented.has(file.path) && <MessageSquare size={12} role="img" aria-label="has comments" />}
                <Counts {...file} />
              </button>
            </div>
          )
        }
      />
    </nav>
  );
}
