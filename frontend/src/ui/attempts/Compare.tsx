import "./attempts.css";
import { Columns3, Play } from "lucide-react";
import { useEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { baseName } from "../../state/paths";
import { usePage, type PageState } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { agentIn, attemptSets, attemptsOf } from "../../state/worktrees";
import { Review } from "../changes/Review";
import { Button, EmptyState, Screen, toastError } from "../kit";
import { runChecks } from "../landing/perform";
import { Boundary } from "../shell/Boundary";
import { Attempt } from "./Attempt";
import { compare, useCompared } from "./compared";

/** The name of their tabs, which is the start of their prompt, or else that of the first one's folder. */
function taskOf(state: PageState, attempts: string): string {
  const roots = attemptsOf(state, attempts);
  return roots.map((root) => agentIn(state, root)?.name).find(Boolean) ?? baseName(roots[0] ?? "");
}

export function Compare() {
  const { attempts, chosen: wanted } = useCompared();
  const roots = usePage(useShallow((state) => attemptsOf(state, attempts)));
  const chosen = roots.find((root) => root === wanted) ?? roots[0];
  const checkable = useAnswer("project.file", chosen ? { folder: chosen } : null).data?.commands.some(
    ({ role }) => role === "check",
  );
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => (frame.current?.querySelector<HTMLElement>(":checked") ?? frame.current)?.focus(), []);

  const heading = (
    <>
      <Task attempts={attempts} />
      {checkable && (
        <Button icon={Play} onClick={() => void runChecks(roots).catch(toastError)}>
          Run all checks
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Compare attempts" heading={heading}>
      <div className="attempts" ref={frame} data-screen tabIndex={-1}>
        {chosen ? (
          <>
            <ul className="attempts-cards" aria-label="Attempts">
              {roots.map((root) => (
                <Attempt key={root} root={root} attempts={attempts} chosen={root === chosen} />
              ))}
            </ul>
            <div className="attempts-review">
              <Boundary key={chosen} name="The review">
                <Review folder={chosen} />
              </Boundary>
            </div>
          </>
        ) : (
          <EmptyState icon={Columns3} title="These attempts are gone">
            Give one prompt to several agents in New agent, and compare their work here.
          </EmptyState>
        )}
      </div>
    </Screen>
  );
}

/** Names the task. Where there are others with several attempts, it is the way to those. */
function Task({ attempts }: { attempts: string }) {
  const tasks = usePage(
    useShallow((state) => {
      const keys = new Set([...attemptSets(state), attempts]);
      return Object.fromEntries([...keys].map((key) => [key, taskOf(state, key)]));
    }),
  );
  if (Object.keys(tasks).length === 1) return <bdi className="muted truncate">{tasks[attempts]}</bdi>;
  return (
    <div className="attempts-task">
      <select className="input" aria-label="Task" value={attempts} onChange={({ target }) => compare(target.value)}>
        {Object.entries(tasks).map(([key, task]) => (
          <option key={key} value={key}>
            {task || "Removed"}
          </option>
        ))}
      </select>
    </div>
  );
}
