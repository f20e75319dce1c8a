import { GitBranch } from "lucide-react";
import { useState } from "react";
import type { Project } from "../../api/wire";
import { settingsAt } from "../../state/machines";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, Clipped, Suggest } from "../kit";
import { launchesOf, requestsOf, suggestBranch, usesWorktree, type Draft } from "./plan";
import { SetupField } from "./SetupField";

interface WorktreeFieldProps {
  draft: Draft;
  project: Project | undefined;
  onChange: (edit: Partial<Draft>) => void;
}

/** Typing a part of its name finds any other. */
const maxOffered = 6;

const list = new Intl.ListFormat("en");

export function WorktreeField({ draft, project, onChange }: WorktreeFieldProps) {
  const copied = usePage((state) => settingsAt(state, project?.folder))?.worktrees.copy ?? [];
  const several = launchesOf(draft).length > 1;
  const on = project ? usesWorktree(draft, project) : draft.worktree || several;
  const branches = project ? requestsOf(draft, project).flatMap(({ worktree }) => worktree ?? []) : [];
  const existing = branches.filter((branch) => project?.branches.includes(branch));
  const listed =
    useAnswer("worktree.list", project && !project.no_worktree ? { folder: project.folder } : null).data ?? [];
  const worktrees = listed
    .filter(({ main, missing, branch }) => !main && !missing && branch)
    .map(({ branch }) => branch);
  const picked = on && !several && worktrees.includes(draft.branch) ? draft.branch : "";
  const offered = several ? [] : worktrees.filter((branch) => picked || !on || branch.includes(draft.branch.trim()));
  const occupied = branches.filter((branch) => project?.occupied.includes(branch));
  const isNew = branches.length > existing.length;
  const makesWorktree = branches.some((branch) => !worktrees.includes(branch));
  const [askedForBase, setAskedForBase] = useState(false);
  const choosesBase = askedForBase || draft.base !== "";

  let hint = on ? "" : "Otherwise it works on the project's own files.";
  if (project?.no_worktree) hint = `Not here: ${project.no_worktree}.${several ? " The agents will share it." : ""}`;
  else if (picked) hint = `Works in the worktree that ${picked} has.`;
  else if (existing.length > 0) hint = `Continues on the existing ${list.format(existing)}.`;
  else if (project && on)
    hint = `Makes ${list.format(branches.length > 3 ? [...branches.slice(0, 2), `${branches.length - 2} more`] : branches)} from the last commit of ${draft.base.trim() || project.branch}.`;
  if (project && on && !picked && copied.length > 0) hint += ` Copies ${list.format(copied)} if ignored.`;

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
          {several ? "Each in its own worktree" : "In a worktree"}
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
      {offered.length > 0 && (
        <div className="newagent-projects" role="group" aria-label="Existing worktrees">
          <span className="newagent-hint">Existing:</span>
          {offered.slice(0, maxOffered).map((branch) => (
            <Button
              key={branch}
              variant="ghost"
              icon={GitBranch}
              aria-pressed={branch === picked}
              onClick={() => onChange({ worktree: true, branch: branch === picked ? "" : branch })}
            >
              <Clipped text={branch} />
            </Button>
          ))}
        </div>
      )}
      {isNew && choosesBase && (
        <div className="newagent-row">
          <span aria-hidden>Starting from</span>
          <Suggest
            className="input mono"
            aria-label="Base"
            placeholder={project?.branch}
            suggestions={project?.branches.filter((branch) => branch.includes(draft.base.trim())) ?? []}
            autoFocus={askedForBase}
            autoComplete="off"
            spellCheck={false}
            value={draft.base}
            onChange={(base) => onChange({ base })}
          />
        </div>
      )}
      <p className="newagent-hint">
        {hint}{" "}
        {isNew && !choosesBase && (
          <button type="button" className="link" onClick={() => setAskedForBase(true)}>
            Change the base
          </button>
        )}
      </p>
      {occupied.length > 0 && (
        <p className="newagent-warning" role="status">
          An agent already works in {list.format(occupied)}. A second would edit the same files.
        </p>
      )}
      {project && makesWorktree && <SetupField folder={project.folder} />}
    </div>
  );
}
