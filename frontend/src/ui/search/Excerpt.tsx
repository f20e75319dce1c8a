import "./search.css";

import type { Match } from "../../api/wire";

/** How much of a long line is kept ahead of the match. */
const leadChars = 40;

export function Excerpt({ match: { text, start, end } }: { match: Match }) {
  const before = [...text.slice(0, start).trimStart()];
  return (
    <span className="excerpt truncate">
      {before.length > leadChars && "…"}
      {before.slice(-leadChars).join("")}
      <mark>{text.slice(start, Math.min(end, start + 200))}</mark>
      {text.slice(end, end + 200)}
    </span>
  );
}
