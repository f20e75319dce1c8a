/** A stretch of text as it is, or the name of a character that would otherwise not be seen. */
export interface Piece {
  text: string;
  hidden: boolean;
}

// Controls, bidi and other format marks, all blanks but space, tab and newline, and what draws nothing.
const unseen = /((?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

const names: Record<string, string> = {
  "\0": "NUL",
  "\x07": "BEL",
  "\b": "BS",
  "\r": "CR",
  "\x1b": "ESC",
  "\x7f": "DEL",
};

function nameOf(char: string): string {
  return names[char] ?? `U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Splits text so that nothing in it can hide or reorder the rest. */
export function reveal(text: string): Piece[] {
  return text
    .split(unseen)
    .map((part, i) => (i % 2 ? { text: nameOf(part), hidden: true } : { text: part, hidden: false }))
    .filter((piece) => piece.text !== "");
}
