import {
  useCallback,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useReducer,
  useRef,
  useState,
  type ComponentProps,
  type ReactNode,
  type Ref,
} from "react";
import { flushSync } from "react-dom";
import { indexAt, indexKeys, keepPlace, topsOf, type Stack, type Stacked } from "./stack";

/** Items this far beyond the edges are drawn, and those within `nearPx` are told of. */
const drawnPx = 500;
const nearPx = 2500;

export interface LongListHandle<T> {
  /** Draws an item at once, and scrolls it to the top, or else only as far as it takes to see it. */
  show(key: string, where?: "top" | "nearest"): HTMLElement | undefined;
  inSight(): T[];
  focus(): void;
}

interface LongListProps<T> extends Omit<ComponentProps<"div">, "ref" | "children"> {
  ref?: Ref<LongListHandle<T>>;
  items: T[];
  draw: (item: T) => ReactNode;
  /** Tells of the items from the top edge on, and then of those above, as far as they may soon be drawn. */
  onNear?: (items: T[]) => void;
}

/**
 * A list that draws only what is near the viewport, and the item that has the keys. What is in sight
 * stays where it is when items come, go or change their height: WebKit does not see to that itself.
 */
export function LongList<T extends Stacked>({ ref, items, draw, onNear, className = "", ...rest }: LongListProps<T>) {
  const box = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const indexes = useMemo(() => indexKeys(items), [items]);
  const [measured, setMeasured] = useState<ReadonlyMap<string, number>>(new Map());
  const stack = useMemo(() => ({ items, indexes, tops: topsOf(items, measured) }), [items, indexes, measured]);
  const drawn = useRef(stack);

  const focused = keyOf(box.current, document.activeElement);
  const view = { top: box.current?.scrollTop ?? 0, height: box.current?.clientHeight ?? innerHeight, focused };
  const top = drawn.current === stack ? view.top : keepPlace(drawn.current, stack, view);
  const first = indexAt(stack, top + 1);
  useLayoutEffect(() => {
    drawn.current = stack;
    if (box.current && top !== view.top) box.current.scrollTop = top;
  });

  const above = indexAt(stack, top - nearPx);
  const below = indexAt(stack, top + view.height + nearPx);
  useEffect(
    () => onNear?.([...items.slice(first, below + 1), ...items.slice(above, first).reverse()]),
    [items, above, first, below, onNear],
  );

  const [observer] = useState(
    () =>
      new ResizeObserver((entries) => {
        const { indexes, tops } = drawn.current;
        const changed = entries.flatMap(({ target, contentRect: { height } }): [string, number][] => {
          const key = keyOf(box.current, target) ?? "";
          const i = indexes.get(key);
          return i === undefined || Math.abs(tops[i + 1]! - tops[i]! - height) < 0.5 ? [] : [[key, height]];
        });
        if (changed.length === 0) return entries.some(({ target }) => target === box.current) && redraw();
        flushSync(() => setMeasured((old) => new Map([...[...old].filter(([key]) => indexes.has(key)), ...changed])));
      }),
  );
  const measure = useCallback(
    (element: HTMLDivElement) => {
      observer.observe(element);
      return () => observer.unobserve(element);
    },
    [observer],
  );
  useLayoutEffect(() => measure(box.current!), [measure]);

  useImperativeHandle(ref, () => ({
    show(key, where = "nearest") {
      const stack = drawn.current;
      const i = stack.indexes.get(key);
      if (i === undefined || !box.current) return;
      const { scrollTop, clientHeight } = box.current;
      const heading = headingOf(stack, i);
      const covered = heading < 0 || heading === i ? 0 : stack.tops[heading + 1]! - stack.tops[heading]!;
      const atTop = stack.tops[i]! - covered;
      const atBottom = stack.tops[i + 1]! - clientHeight;
      box.current.scrollTop = where === "top" ? atTop : Math.min(atTop, Math.max(scrollTop, atBottom));
      flushSync(redraw);
      return [...box.current.querySelectorAll<HTMLElement>(".long-list-item")].find((item) => item.dataset.key === key);
    },
    inSight() {
      const stack = drawn.current;
      const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
      return stack.items.slice(indexAt(stack, scrollTop + 1), indexAt(stack, scrollTop + clientHeight - 1) + 1);
    },
    focus: () => box.current?.focus(),
  }));

  const from = indexAt(stack, top - drawnPx);
  const to = indexAt(stack, top + view.height + drawnPx);
  const wanted = new Set([headingOf(stack, from), indexes.get(focused ?? "") ?? -1]);
  for (let i = from; i <= to; i++) wanted.add(i);
  return (
    <div {...rest} ref={box} className={`long-list ${className}`} onScroll={() => flushSync(redraw)}>
      <div className="long-list-room" style={{ height: stack.tops.at(-1) }}>
        {[...wanted]
          .sort((a, b) => a - b)
          .map((i) => {
            const item = items[i];
            if (!item) return null;
            const height = item.heading ? stack.tops[nextHeading(stack, i)]! - stack.tops[i]! : undefined;
            return (
              <div
                key={item.key}
                data-key={item.key}
                className={item.heading ? "long-list-item long-list-heading" : "long-list-item"}
                style={{ top: stack.tops[i], height }}
              >
                <div ref={measure}>{draw(item)}</div>
              </div>
            );
          })}
      </div>
    </div>
  );
}

function keyOf(list: Element | null, element: Element | null): string | undefined {
  return list?.contains(element) ? element?.closest<HTMLElement>(".long-list-item")?.dataset.key : undefined;
}

/** The heading that an item is under, or -1. */
function headingOf({ items }: Stack<Stacked>, i: number): number {
  while (i >= 0 && !items[i]?.heading) i--;
  return i;
}

function nextHeading({ items }: Stack<Stacked>, i: number): number {
  do i++;
  while (i < items.length && !items[i]?.heading);
  return i;
}
