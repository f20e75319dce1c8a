import { CaseSensitive, ChevronDown, ChevronUp, Regex, X } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { create } from "zustand";
import type { Pattern } from "../../api/wire";
import { focusTerminal } from "../../state/focus";
import { usePage } from "../../state/store";
import { maxCounted, type Finder, type Found } from "../../terminal/finder";
import { useMount } from "../../terminal/mounts";
import { IconButton } from "../kit";

/** One query for all terminals, which is still there when the bar next opens. */
const useQuery = create<Pattern>(() => ({ text: "", match_case: false, regex: false }));

function summary(found: Found | undefined, { regex }: Pattern): string {
  if (!found) return "";
  if ("problem" in found) return regex ? "Bad pattern" : "Not searched";
  if (found.count >= maxCounted) return `${maxCounted}+`;
  if (found.count === 0) return "No match";
  return found.index === undefined ? `${found.count} found` : `${found.index} of ${found.count}`;
}

function close(): void {
  usePage.setState({ finding: null });
  focusTerminal();
}

/** Finds text in one terminal, from the newest output upwards. */
export function FindBar({ id }: { id: string }) {
  const view = useMount(id, (mount) => mount?.view);
  const query = useQuery();
  const [found, setFound] = useState<Found>();
  const finder = useRef<Finder>(undefined);
  // A search starts with the change itself, not with the next render, so that Enter always finds it begun.
  useEffect(() => {
    const start = (pattern: Pattern) => {
      finder.current?.end();
      finder.current = pattern.text ? view?.find(pattern, setFound) : undefined;
      finder.current?.step(-1);
    };
    start(useQuery.getState());
    const stop = useQuery.subscribe(start);
    return () => {
      stop();
      finder.current?.finish();
    };
  }, [view]);

  const step = (way: -1 | 1) => finder.current?.step(way);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.nativeEvent.isComposing) step(event.shiftKey ? 1 : -1);
  };
  return (
    <div className="find" role="search" onKeyDown={(event) => event.key === "Escape" && close()}>
      <input
        aria-label="Find in terminal"
        placeholder="Find"
        spellCheck={false}
        value={query.text}
        onChange={(event) => useQuery.setState({ text: event.target.value })}
        onFocus={(event) => event.target.select()}
        onKeyDown={onKeyDown}
      />
      <output title={found && "problem" in found ? found.problem : undefined}>
        {query.text && summary(found, query)}
      </output>
      <IconButton
        className="find-option"
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={query.match_case}
        onClick={() => useQuery.setState({ match_case: !query.match_case })}
      />
      <IconButton
        className="find-option"
        icon={Regex}
        label="Regular expression"
        aria-pressed={query.regex}
        onClick={() => useQuery.setState({ regex: !query.regex })}
      />
      <IconButton className="find-step" icon={ChevronUp} label="Earlier match (Enter)" onClick={() => step(-1)} />
      <IconButton className="find-step" icon={ChevronDown} label="Later match (Shift+Enter)" onClick={() => step(1)} />
      <IconButton icon={X} label="Close find" onClick={close} />
    </div>
  );
}
