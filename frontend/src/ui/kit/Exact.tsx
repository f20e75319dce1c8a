import "./exact.css";

import { memo } from "react";
import { reveal } from "./reveal";

/** Untrusted text, with its control and bidi characters shown by name. */
export const Exact = memo(function Exact({ text }: { text: string }) {
  return reveal(text).map((piece, i) =>
    piece.hidden ? (
      <span key={i} className="revealed">
        {piece.text}
      </span>
    ) : (
      piece.text
    ),
  );
});
