import type { Terminal } from "../../api/wire";
import { usePage } from "../../state/store";
import { attemptSets } from "../../state/worktrees";
import type { Feature } from "../features";
import { Compare } from "./Compare";
import { compare } from "./compared";

function setOf(terminal: Terminal | undefined): { attempts: string; root: string } | undefined {
  const state = usePage.getState();
  const root = (terminal && state.topics.git?.[terminal.id]?.root) ?? "";
  const attempts = state.topics.attempts?.[root];
  return attempts && attemptSets(state).includes(attempts) ? { attempts, root } : undefined;
}

export default {
  commands: [
    {
      id: "attempts.compare",
      title: "Compare attempts",
      menu: "Agents",
      group: "worktrees",
      enabled: () => attemptSets(usePage.getState()).length > 0,
      run: (terminal) => {
        const own = setOf(terminal);
        compare(own?.attempts ?? attemptSets(usePage.getState())[0]!, own?.root);
      },
    },
  ],
  screens: [{ id: "attempts", title: "Compare attempts", component: Compare }],
} satisfies Feature;
