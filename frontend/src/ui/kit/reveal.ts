/** A stretch of text as it is, or the name of a character that would otherwise not be seen. */
export interface Piece {
  text: string;
  hidden: boolean;
}

// Controls, bidi and other format marks, all blanks but space, tab and newline, and what draws nothing.
const unseen = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u;

// Where one of those is part of what is drawn: in an emoji, and between letters that join.
const picture = /\p{Extended_Pictographic}(?:\ufe0e|\ufe0f|\p{Emoji_Modifier})?/u.source;
const joining = /[\p{Script=Arabic}\p{Script=Devanagari}](?:\u200c|\u200d)(?=\p{L})/u.source;
const drawn = `${picture}(?:\\u200d${picture})*|[#*0-9]\\ufe0f\\u20e3|${joining}`;

const drawnOrUnseen = new RegExp(`${drawn}|(${unseen.source})`, "gu");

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
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 1: char, index } of text.matchAll(drawnOrUnseen)) {
    if (char === undefined) continue;
    pieces.push({ text: text.slice(from, index), hidden: false }, { text: nameOf(char), hidden: true });
    from = index + char.length;
  }
  return [...pieces, { text: text.slice(from), hidden: false }].filter((piece) => piece.text !== "");
}
