import { useLayoutEffect, useRef, useState } from "react";
import { arrange } from "../../state/arrange";
import { usePage } from "../../state/store";

interface EdgeProps {
  /** The side of the window on which the part that it resizes lies. */
  side: "left" | "right";
  label: string;
}

const parts = {
  left: { stored: "sidebarWidth", property: "--sidebar-width" },
  right: { stored: "panelWidth", property: "--panel-width" },
} as const;

/** The draggable edge of the sidebar or of a side panel. Their style sheets bound the width, and the layout keeps it. */
export function Edge({ side, label }: EdgeProps) {
  const { stored, property } = parts[side];
  const kept = usePage((state) => state.layout[stored]);
  const edge = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    edge.current?.parentElement?.style.setProperty(property, kept ? `${kept}px` : null);
  }, [property, kept]);
  const measure = () =>
    (side === "left" ? edge.current?.previousElementSibling : edge.current?.nextElementSibling)?.clientWidth ?? 0;
  const resize = (to: number) => {
    edge.current?.parentElement?.style.setProperty(property, `${Math.max(to, 0)}px`);
    setWidth(measure());
  };
  const keep = () => arrange((layout) => ({ ...layout, [stored]: measure() }));
  return (
    <div
      ref={edge}
      className="divider edge"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemax={innerWidth}
      onFocus={() => setWidth(measure())}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(side === "left" ? clientX : innerWidth - clientX);
      }}
      onLostPointerCapture={keep}
      onKeyDown={({ key }) => {
        const step = { ArrowLeft: -24, ArrowRight: 24 }[key];
        if (!step) return;
        resize(measure() + (side === "left" ? step : -step));
        keep();
      }}
    />
  );
}
