import { Folder, FolderOpen } from "lucide-react";
import { useId } from "react";
import { useShallow } from "zustand/react/shallow";
import { desktop } from "../../api/desktop";
import { machineOf, onMachine, withoutMachine } from "../../api/machines";
import { useAnswer } from "../../state/useAnswer";
import type { Terminal } from "../../api/wire";
import { useMachineNames } from "../../state/machines";
import { folderName, shortPath } from "../../state/paths";
import { listTerminals, usePage } from "../../state/store";
import { Button, Suggest, toastError } from "../kit";
import { MachineSelect } from "../machines/MachineSelect";

interface FolderFieldProps {
  value: string;
  onChange: (folder: string) => void;
}

const maxOffered = 6;

/** The repository that a terminal is in now, as the field shows it. For a shell that may not be where it began. */
export function projectOf(terminal: Terminal): string {
  const { topics, homes } = usePage.getState();
  return shortPath(topics.git?.[terminal.id]?.project ?? terminal.project, homes);
}

/** Windows puts quotes around a path that is copied. */
const unquoted = (path: string) => path.replace(/^\s*"(.*)"\s*$/, "$1");

/** What is in the field, as its machine and the path there. A name that is no machine's is a part of the path. */
export function useFolder(value: string): { machine: string; path: string } {
  const known = useMachineNames().includes(machineOf(value));
  return known ? { machine: machineOf(value), path: withoutMachine(value) } : { machine: "", path: value };
}

export function FolderField({ value, onChange }: FolderFieldProps) {
  const id = useId();
  const { machine, path } = useFolder(value);
  const others = useMachineNames();
  const projects = usePage(useShallow((state) => [...new Set(listTerminals(state).map(projectOf))]));
  const completions = useAnswer("folder.complete", { folder: path.trimStart() || "~/" }, undefined, machine).data ?? [];
  const homes = usePage((state) => state.homes);
  const current = shortPath(value.trim(), homes);
  // A project is often at the same place under each home.
  const portable = useFolder(current).path;
  const browse = async () => {
    const picked = await desktop?.pickFolder(value.replace(/^~/, () => homes.get("") ?? "~"));
    if (picked) onChange(shortPath(picked, homes));
  };
  return (
    <div className="field">
      <label htmlFor={id}>Project</label>
      <div className="newagent-row">
        <MachineSelect value={machine} onChange={(other) => onChange(onMachine(other, portable))} />
        <Suggest
          id={id}
          className="input"
          suggestions={completions}
          placeholder="A folder, such as ~/code/shop"
          autoFocus={path === ""}
          autoComplete="off"
          spellCheck={false}
          value={path}
          onChange={(typed) =>
            onChange(others.includes(machineOf(typed)) ? typed : onMachine(machine, unquoted(typed)))
          }
        />
        {desktop && !machine && (
          <Button icon={FolderOpen} onClick={() => void browse().catch(toastError)}>
            Browse…
          </Button>
        )}
      </div>
      {projects.some((project) => project !== current) && (
        <div className="newagent-projects" role="group" aria-label="Open projects">
          {projects.slice(0, maxOffered).map((project) => (
            <Button
              key={project}
              variant="ghost"
              icon={Folder}
              title={project}
              aria-pressed={project === current}
              onClick={() => onChange(project)}
            >
              <span className="truncate">{folderName(project)}</span>
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
