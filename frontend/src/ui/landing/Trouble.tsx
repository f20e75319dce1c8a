import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Names } from "../../api/wire";
import { Exact } from "../kit";

interface TroubleProps {
  message: string;
  files?: Names;
  output?: string;
  /** The buttons. */
  children: ReactNode;
}

// The end of a failure's output says the most.
const toEnd = (element: HTMLElement | null) => element?.scrollTo(0, element.scrollHeight);

/** What stands in the way of landing. */
export function Trouble({ message, files, output, children }: TroubleProps) {
  return (
    <div className="land-trouble">
      <p role="alert">
        <TriangleAlert size={14} aria-hidden />
        <span>{message}</span>
      </p>
      {files && files.total > 0 && (
        <ul className="mono" aria-label="Files" tabIndex={0}>
          {files.names.map((name) => (
            <li key={name}>
              <Exact text={name} />
            </li>
          ))}
          {files.total > files.names.length && <li className="muted">and {files.total - files.names.length} more</li>}
        </ul>
      )}
      {output && (
        <pre key={output} ref={toEnd} role="group" aria-label="Output" tabIndex={0}>
          <Exact text={output.trimEnd()} />
        </pre>
      )}
      <div className="land-remedies">{children}</div>
    </div>
  );
}
