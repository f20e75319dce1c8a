import { X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { closeScreen } from "../../state/focus";
import { IconButton } from "./Button";

interface ScreenProps {
  title: string;
  /** Beside the title. */
  heading?: ReactNode;
  onEscape?: () => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ReactNode;
}

/** The frame of what covers the terminals. The element in it with `data-screen` takes the keys. */
export function Screen({ title, heading, onEscape = closeScreen, onKeyDown, children }: ScreenProps) {
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return onKeyDown?.(event);
    // Or WebKit hands the same press to the terminal that takes the keys, and it interrupts an agent.
    event.preventDefault();
    onEscape();
  };
  return (
    <section className="screen" aria-label={title} tabIndex={-1} onKeyDown={onKey}>
      <div className="screen-head">
        <h2>{title}</h2>
        <div className="screen-heading">{heading}</div>
        <IconButton icon={X} label={`Close ${title}`} onClick={closeScreen} />
      </div>
      {children}
    </section>
  );
}

/** Moves the keys up and down the elements with `data-stop`. */
export function walkStops(event: KeyboardEvent): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-stop]")];
  const next = by && stops[stops.findIndex((stop) => stop === document.activeElement) + by];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
