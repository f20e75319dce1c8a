// Where the items of a long list lie, and how a view of it keeps its place when they change.

export interface Stacked {
  key: string;
  /** A guess, until it has been drawn. */
  height: number;
  /** It stays in sight above the items that follow, up to the next heading. */
  heading?: boolean;
}

export interface Stack<T extends Stacked> {
  items: T[];
  indexes: ReadonlyMap<string, number>;
  /** Each item's top, and last the height of all. */
  tops: number[];
}

export function indexKeys(items: Stacked[]): Map<string, number> {
  const indexes = new Map<string, number>();
  items.forEach(({ key }, i) => indexes.set(key, i));
  return indexes;
}

export function topsOf(items: Stacked[], measured: ReadonlyMap<string, number>): number[] {
  const tops = [0];
  let top = 0;
  for (const { key, height } of items) tops.push((top += measured.get(key) ?? height));
  return tops;
}

/** The item at a height, or the nearest one. */
export function indexAt({ items, tops }: Stack<Stacked>, y: number): number {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (tops[middle]! <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

export interface View {
  top: number;
  height: number;
  /** The key of the item that has the keys. */
  focused?: string;
}

/**
 * The scroll position in `after` that shows what the view showed of `before`. It holds on to the
 * focused item if that is in sight, else to the first one in sight that is still there, else to one above.
 */
export function keepPlace(before: Stack<Stacked>, after: Stack<Stacked>, { top, height, focused }: View): number {
  const shiftOf = (i: number) => {
    const now = after.indexes.get(before.items[i]?.key ?? "");
    return now === undefined ? undefined : after.tops[now]! - before.tops[i]!;
  };
  const first = indexAt(before, top + 1);
  const last = indexAt(before, top + height);
  const held = before.indexes.get(focused ?? "") ?? -1;
  let shift = held >= first && held <= last ? shiftOf(held) : undefined;
  if (top === 0) shift ??= 0;
  for (let i = first; i <= last; i++) shift ??= shiftOf(i);
  for (let i = first - 1; i >= 0 && shift === undefined; i--) shift = shiftOf(i);
  return Math.max(0, Math.min(top + (shift ?? 0), after.tops.at(-1)! - height));
}
