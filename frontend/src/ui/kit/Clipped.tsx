const characters = new Intl.Segmenter();

/** Text that loses its middle when there is no room, because names and branches differ at their ends. */
export function Clipped({ text, className = "" }: { text: string; className?: string }) {
  // The end that stays is the last word, or the last few characters of a long one.
  const last = /[\s/_-]?[^\s/_-]*$/.exec(text.slice(-200))?.[0] ?? "";
  const end = [...characters.segment(last)]
    .slice(-10)
    .map(({ segment }) => segment)
    .join("");
  return (
    <bdi className={`clipped ${className}`}>
      <span>{end === text ? text : text.slice(0, text.length - end.length)}</span>
      {end !== text && <span>{end}</span>}
    </bdi>
  );
}
