import * as Tooltip from "@radix-ui/react-tooltip";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { host } from "../../api/link";
import type { Terminal, Usage } from "../../api/wire";
import { nameOf } from "../../state/names";
import { lastWords, sinceOf } from "../../state/standing";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { formatBytes, formatSpan, hasAge, stateInFull, stateOf, useNow } from "../kit";
import { standingOf } from "./Branch";

const restMs = 600;

const useCard = create<{ pointed?: string; shown?: string }>(() => ({}));
let resting: ReturnType<typeof setTimeout> | undefined;

export function tabAt(target: EventTarget): string | undefined {
  return (target as Element).closest<HTMLElement>("[data-tab]")?.dataset.tab;
}

/** The pointer or the keys are on a tab, or on none. A card follows after a rest, or at once from another tab's. */
export function pointAt(id: string | undefined, when?: "now" | "never"): void {
  const { pointed, shown } = useCard.getState();
  if (id === pointed && !when) return;
  clearTimeout(resting);
  const now = when === "now" || (!when && shown !== undefined);
  useCard.setState({ pointed: id, shown: now ? id : undefined });
  if (!now && !when) resting = setTimeout(() => useCard.setState({ shown: id }), restMs);
}

export function useCarded(id: string): boolean {
  return useCard(({ shown }) => shown === id);
}

/** What a tab says on hover, and when the keys reach it. */
export function TabCard({ terminal }: { terminal: Terminal }) {
  return (
    <Tooltip.Root open>
      <Tooltip.Trigger asChild>
        <span className="row-area" />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tab-card" side="right" align="start" sideOffset={14} collisionPadding={8}>
          <Facts terminal={terminal} />
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

// Measuring a process tree costs something, so it is done only while a card is open.
function useUsage({ id, pid }: Terminal): Usage | undefined {
  const [usage, setUsage] = useState<Usage>();
  useEffect(() => {
    if (!pid) return;
    const leaving = new AbortController();
    host.call("terminal.usage", { terminal: id }, leaving.signal).then(setUsage, () => setUsage(undefined));
    return () => leaving.abort();
  }, [id, pid]);
  return pid ? usage : undefined;
}

function some(names: string[]): string {
  return names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

function useWorktreeFacts({ id }: Terminal): Record<string, string | undefined> {
  const git = usePage(useShallow(({ topics }) => topics.git?.[id]));
  const request = usePage(({ topics }) => git && topics.pull_requests?.[git.root]);
  const listed = useAnswer("worktree.list", git?.linked ? { folder: git.root } : null, git).data;
  const own = listed?.find(({ path }) => path === git?.root);
  return {
    Branch: git?.linked ? git.branch + (own?.base ? `, from ${own.base}` : "") : undefined,
    Standing: git?.linked ? standingOf(git).join(", ") : undefined,
    Conflicts: own?.conflicts.length ? `with ${own.base}, in ${some(own.conflicts)}` : undefined,
    Clashes: own?.clashes.map(({ branch, files }) => `with ${branch}, in ${some(files)}`).join("; "),
    Request: request && `#${request.number} ${request.title} (${request.state})`,
    Checks: request?.failed?.length ? `failed: ${some(request.failed)}` : request?.checks,
  };
}

function Facts({ terminal }: { terminal: Terminal }) {
  const usage = useUsage(terminal);
  const worktree = useWorktreeFacts(terminal);
  const now = useNow();
  const running = terminal.status === "running";
  const timed = running && hasAge(stateOf(terminal));
  const facts = {
    Title: terminal.title,
    Agent: terminal.profile ? `${terminal.profile} (${terminal.agent || terminal.resumable})` : terminal.agent,
    State: stateInFull(terminal) + (timed ? ` for ${formatSpan(now - sinceOf(terminal))}` : ""),
    Unwired: terminal.unwired,
    "Last said": lastWords(terminal),
    "Known by": running && terminal.state_source,
    ...worktree,
    Folder: terminal.cwd,
    Memory: usage && formatBytes(usage.memory_bytes),
    Ports: usage && (usage.ports.join(", ") || "none"),
  };
  return (
    <>
      <strong>{nameOf(terminal)}</strong>
      <dl>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value.slice(0, 300)}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}
