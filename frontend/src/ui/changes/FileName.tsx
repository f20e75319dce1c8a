import { showPath } from "./words";

/** A path whose folder gives way before its name does. */
export function FileName({ path }: { path: string }) {
  const shown = showPath(path);
  const nameAt = shown.lastIndexOf("/", shown.length - 2) + 1;
  return (
    <bdi className="review-path" title={shown}>
      <span className="truncate muted">{shown.slice(0, nameAt)}</span>
      <span className="truncate">{shown.slice(nameAt)}</span>
    </bdi>
  );
}
