// The one matcher, for the sidebar's filter, the palette and the list of keys.

/** What a thing can be found by. Its label counts for more than its other words. */
export interface Findable {
  label: string;
  words?: string;
}

function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

const wordChar = /[\p{L}\p{N}]/u;

/** 3 for a whole word of the text, 2 for the start of one, 1 for any other part, and 0 for none. */
function strength(text: string, word: string): number {
  let best = 0;
  for (let at = text.indexOf(word); at >= 0 && best < 3; at = text.indexOf(word, at + 1)) {
    const starts = !wordChar.test(text.charAt(at - 1));
    const ends = !wordChar.test(text.charAt(at + word.length));
    best = Math.max(best, starts ? (ends ? 3 : 2) : 1);
  }
  return best;
}

/** Whether it is the label's initials, or one of its words with letters left out. */
function abbreviates(label: string, short: string): boolean {
  const words = label.match(/\p{L}+|\p{N}+/gu) ?? [];
  const keepsOrder = (word: string) => {
    let at = 0;
    return word[0] === short[0] && [...short].every((letter) => (at = word.indexOf(letter, at) + 1) > 0);
  };
  return (
    words.some(keepsOrder) ||
    words
      .map((word) => word[0])
      .join("")
      .startsWith(short)
  );
}

function score({ label: written, words = "" }: Findable, wanted: string[]): number {
  const label = fold(written);
  const rest = fold(words);
  let total = 0;
  for (const word of wanted) {
    const found = Math.max(2 * strength(label, word), strength(rest, word), abbreviates(label, word) ? 0.5 : 0);
    if (found === 0) return 0;
    total += found;
  }
  // Among equals, the label that the query covers most of comes first.
  const covered = wanted.filter((word) => label.includes(word)).join(" ").length;
  return total + Math.min(covered / (label.length + 1), 0.9);
}

/** The items that hold every word of the query, in any order, best first. An empty query keeps them all. */
export function bestFirst<T>(items: T[], query: string, describe: (item: T) => Findable): T[] {
  const wanted = fold(query).split(/\s+/).filter(Boolean);
  if (wanted.length === 0) return items;
  return items
    .map((item) => ({ item, score: score(describe(item), wanted) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
