import { useRef, useState } from "react";

interface EdgeProps {
  /** The side of the window on which the part that it resizes lies. */
  side: "left" | "right";
  label: string;
  /** The custom property that holds the part's width. */
  property: string;
}

/** The draggable edge of the sidebar or of a side panel. Their style sheets bound the width. */
export function Edge({ side, label, property }: EdgeProps) {
  const edge = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const measure = () =>
    (side === "left" ? edge.current?.previousElementSibling : edge.current?.nextElementSibling)?.clientWidth ?? 0;
  const resize = (to: number) => {
    edge.current?.parentElement?.style.setProperty(property, `${Math.max(to, 0)}px`);
    setWidth(measure());
  };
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
      onKeyDown={({ key }) => {
        const step = { ArrowLeft: -24, ArrowRight: 24 }[key];
        if (step) resize(measure() + (side === "left" ? step : -step));
      }}
    />
  );
}
