import { Folder, FolderOpen } from "lucide-react";
import { useId } from "react";
import { useShallow } from "zustand/react/shallow";
import { desktop } from "../../api/desktop";
import { useAnswer } from "../../state/useAnswer";
import type { Terminal } from "../../api/wire";
import { baseName } from "../../state/names";
import { listTerminals, usePage } from "../../state/store";
import { Button, Suggest, toastError } from "../kit";

interface FolderFieldProps {
  value: string;
  onChange: (folder: string) => void;
}

const maxOffered = 6;

/** The repository that a terminal is in now, which for a shell may not be where it began. */
export function projectOf(terminal: Terminal): string {
  return usePage.getState().topics.git?.[terminal.id]?.project ?? terminal.project;
}

/** Windows puts quotes around a path that is copied. */
const unquoted = (path: string) => path.replace(/^\s*"(.*)"\s*$/, "$1");

export function FolderField({ value, onChange }: FolderFieldProps) {
  const id = useId();
  const projects = usePage(useShallow((state) => [...new Set(listTerminals(state).map(projectOf))]));
  const completions = useAnswer("folder.complete", { folder: value.trimStart() || "~/" }).data ?? [];
  const browse = async () => onChange((await desktop?.pickFolder(value)) ?? value);
  return (
    <div className="field">
      <label htmlFor={id}>Project</label>
      <div className="newagent-row">
        <Suggest
          id={id}
          className="input"
          suggestions={completions}
          placeholder="A folder, such as ~/code/shop"
          autoFocus={value === ""}
          autoComplete="off"
          spellCheck={false}
          value={value}
          onChange={(typed) => onChange(unquoted(typed))}
        />
        {desktop && (
          <Button icon={FolderOpen} onClick={() => void browse().catch(toastError)}>
            Browse…
          </Button>
        )}
      </div>
      {projects.some((project) => project !== value.trim()) && (
        <div className="newagent-projects" role="group" aria-label="Open projects">
          {projects.slice(0, maxOffered).map((project) => (
            <Button
              key={project}
              variant="ghost"
              icon={Folder}
              title={project}
              aria-pressed={project === value.trim()}
              onClick={() => onChange(project)}
            >
              <span className="truncate">{baseName(project)}</span>
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
