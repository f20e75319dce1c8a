// Toasts rise from the window's bottom right, where a review has its buttons. They begin above those instead.

const heights = new Map<Element, number>();

function lift(): void {
  document.documentElement.style.setProperty("--review-foot", `${Math.max(0, ...heights.values())}px`);
}

/** A ref for an element at the window's bottom that no toast may cover. */
export function clearOfToasts(element: HTMLElement | null): (() => void) | undefined {
  if (!element) return undefined;
  const observer = new ResizeObserver(() => {
    heights.set(element, element.offsetHeight);
    lift();
  });
  observer.observe(element);
  return () => {
    observer.disconnect();
    heights.delete(element);
    lift();
  };
}
