import type { Project } from "../../api/wire";
import { useTopic } from "../../state/store";
import { requestsOf, suggestBranch, usesWorktree, type Draft } from "./plan";

interface WorktreeFieldProps {
  draft: Draft;
  project: Project | undefined;
  onChange: (edit: Partial<Draft>) => void;
}

const list = new Intl.ListFormat("en");

export function WorktreeField({ draft, project, onChange }: WorktreeFieldProps) {
  const copied = useTopic("settings")?.worktrees.copy ?? [];
  const several = draft.agents.length > 1;
  const on = project ? usesWorktree(draft, project) : draft.worktree || several;
  const branches = project ? requestsOf(draft, project).flatMap(({ worktree }) => worktree ?? []) : [];
  const existing = branches.filter((branch) => project?.branches.includes(branch));

  let hint = on ? "" : "Otherwise it works on the project's own files.";
  if (project?.no_worktree) hint = `Not here: ${project.no_worktree}.${several ? " The agents will share it." : ""}`;
  else if (existing.length > 0) hint = `Continues on the existing ${list.format(existing)}.`;
  else if (project && on) hint = `Makes ${list.format(branches)} from the last commit of ${project.branch}.`;
  if (project && on && copied.length > 0) hint += ` Copies ${list.format(copied)} if ignored.`;

  return (
    <div className="field">
      <div className="newagent-row">
        <label className="newagent-check">
          <input
            type="checkbox"
            checked={on}
            disabled={several || !!project?.no_worktree}
            onChange={(event) => onChange({ worktree: event.target.checked })}
          />
          {several ? "Each in its own worktree" : "In a new worktree"}
        </label>
        {on && (
          <input
            className="input mono"
            aria-label="Branch"
            placeholder={suggestBranch(draft, project?.branches ?? [])}
            autoComplete="off"
            spellCheck={false}
            value={draft.branch}
            onChange={(event) => onChange({ branch: event.target.value })}
          />
        )}
      </div>
      <p className="newagent-hint">{hint}</p>
    </div>
  );
}
