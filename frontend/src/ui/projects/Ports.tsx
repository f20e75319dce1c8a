import { useEffect, useState } from "react";
import { host } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Terminal } from "../../api/wire";
import { openURLOn } from "../../state/machines";
import type { Named } from "../../state/names";
import { toastError } from "../kit";

/** The pauses between looks at a server that is starting. After the last, only a return to the window looks again. */
const pausesMs = [300, 500, 700, 1000, 1500, 2000, 3000, 4000, 5000, 7000, 10_000, 15_000, 30_000, 60_000];
const mostShown = 3;

// Measuring a process tree costs something, so the looks end once the ports stand still.
function usePorts({ id, pid, away }: Named): number[] {
  const [found, setFound] = useState<{ pid: number; ports: number[] }>();
  useEffect(() => {
    if (!pid || away) return;
    const leaving = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    let last = "";
    const look = async (step: number) => {
      const usage = await host.call("terminal.usage", { terminal: id }, leaving.signal).catch(() => undefined);
      if (leaving.signal.aborted) return;
      if (usage) setFound({ pid, ports: usage.ports });
      const now = usage?.ports.join() ?? "";
      const pause = pausesMs[step];
      clearTimeout(timer);
      if (pause !== undefined && (!now || now !== last)) {
        timer = setTimeout(() => void look(step + 1), now ? Math.max(pause, 3000) : pause);
      }
      last = now;
    };
    void look(0);
    window.addEventListener("focus", () => void look(pausesMs.length), { signal: leaving.signal });
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [id, pid, away]);
  return found?.pid === pid ? found.ports : [];
}

/** A link for each port that a terminal's processes listen on. */
export function Ports({ terminal, tabIndex }: { terminal: Terminal; tabIndex?: number }) {
  return usePorts(terminal)
    .slice(0, mostShown)
    .map((port) => (
      <button
        key={port}
        type="button"
        className="run-port"
        tabIndex={tabIndex}
        aria-label={`Open localhost:${port}`}
        title={`Open localhost:${port}`}
        onClick={() => void openURLOn(machineOf(terminal.id), `http://localhost:${port}/`).catch(toastError)}
      >
        :{port}
      </button>
    ));
}
