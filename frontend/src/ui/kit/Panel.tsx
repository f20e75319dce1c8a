import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { closePanel } from "../../state/focus";
import { IconButton } from "./Button";

interface PanelProps {
  title: string;
  /** Buttons beside the title. */
  actions?: ReactNode;
  /** Stays in sight below the scrolling body. */
  footer?: ReactNode;
  /** Its width until the person drags its edge. */
  width?: number;
  children: ReactNode;
}

/** The frame of a side panel. It takes the keys when it opens, and Esc closes it. */
export function Panel({ title, actions, footer, width = 380, children }: PanelProps) {
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!body.current?.parentElement?.contains(document.activeElement)) body.current?.focus();
  }, []);
  return (
    <aside
      className="panel"
      aria-label={title}
      style={{ width: `var(--panel-width, ${width}px)` }}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && closePanel()}
    >
      <div className="panel-header">
        <h2>{title}</h2>
        {actions}
        <IconButton icon={X} label={`Close ${title}`} onClick={closePanel} />
      </div>
      <div className="panel-body" ref={body} tabIndex={0}>
        {children}
      </div>
      {footer && <div className="panel-footer">{footer}</div>}
    </aside>
  );
}
