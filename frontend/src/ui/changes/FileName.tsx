import { splitPath } from "./words";

/** A path whose folder gives way before its name does. */
export function FileName({ path }: { path: string }) {
  const [folder, name] = splitPath(path);
  return (
    <bdi className="review-path" title={folder + name}>
      <span className="truncate muted">{folder}</span>
      <span className="truncate">{name}</span>
    </bdi>
  );
}
