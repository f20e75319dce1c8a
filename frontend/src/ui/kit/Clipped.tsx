import type { ReactNode } from "react";

interface ClippedProps {
  text: string;
  className?: string;
  draw?: (part: string) => ReactNode;
}

/**
 * The last word, or the last few characters of a long one. It never begins with a mark that belongs to the one before.
 * Text that ends in an ellipsis has lost its ending already.
 */
const ending = /(?: · |[\s/_-])?[\p{L}\p{N}#][\p{L}\p{N}\p{M}.]{0,9}$/u;

/** Text that loses its middle when there is no room, because names and branches differ at their ends. */
export function Clipped({ text, className = "", draw = (part) => part }: ClippedProps) {
  // A start that is shorter than its ellipsis is not worth cutting.
  const end = ending.exec(text)?.index ?? 0;
  const cut = end > 3 ? end : text.length;
  return (
    <bdi className={`clipped ${className}`}>
      <span>{draw(text.slice(0, cut))}</span>
      {cut < text.length && <span>{draw(text.slice(cut))}</span>}
    </bdi>
  );
}
