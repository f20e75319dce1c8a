import { Minus, Plus } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { machineOf, onMachine } from "../../api/machines";
import { platform } from "../../api/system";
import { useAnswer } from "../../state/useAnswer";
import type { Agent } from "../../api/wire";
import { useGitWork } from "../../state/machines";
import { Button, closeDialog, Dialog, IconButton, Spinner, toast } from "../kit";
import { FolderField, useFolder } from "./FolderField";
import { launchesOf, maxCount } from "./plan";
import { start, useForm } from "./start";
import { WorktreeField } from "./WorktreeField";

export function NewAgentDialog() {
  const form = useForm();
  const { prompt, busy, declined } = form;
  const { machine, path } = useFolder(form.folder);
  const folder = path.trim() && onMachine(machine, path.trim());
  const known = useAnswer("agent.list", {}, busy, machine);
  const project = useAnswer("project.show", folder ? { folder } : null, busy);
  const step = useGitWork().find((work) => machineOf(work.project) === machine);

  const found = (known.data ?? []).filter(({ path }) => path !== "");
  const picked = form.chosen ? found.filter(({ name }) => form.agents.includes(name)) : found.slice(0, 1);
  const draft = { ...form, folder, agents: picked.map(({ name }) => name) };
  const edit = useForm.setState;
  const total = launchesOf(draft).length;
  // Several agents get new branches, which must not be named after one that they hold nothing of.
  const choose = (choice: Partial<typeof form>) => {
    const misnamed = launchesOf({ ...draft, ...choice }).length > 1 && project.data?.branches.includes(form.branch);
    // The box that several agents ticked stays ticked for one.
    edit({ ...choice, worktree: form.worktree || total > 1, branch: misnamed ? "" : form.branch });
  };
  // Berth knows more agents than anyone has. Those that are missing are named only where none is there.
  const offered = (known.data ?? []).filter(({ path, profile }) => path !== "" || profile);
  const missing = (known.data ?? []).filter(({ untested }) => !untested).map(({ title }) => title);

  const open = useRef(false);
  useEffect(() => {
    open.current = true;
    return () => void (open.current = false);
  }, []);
  const submit = async () => {
    if (busy) return;
    if (!folder) return edit({ error: "Name the folder that the agent is to work in." });
    if (!known.data) return edit({ error: known.error ?? "Still looking for agents." });
    if (!(await start(draft, found))) {
      if (!open.current) toast(useForm.getState().error, { tone: "error" });
    } else if (open.current) {
      closeDialog();
    }
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void submit();
  };

  const footer = (
    <>
      <span className="newagent-status">
        {busy ? (
          <Spinner label={step ? `${step.step}…` : "Starting…"} />
        ) : (
          <kbd>{platform === "mac" ? "⌘↩" : "Ctrl+Enter"} starts</kbd>
        )}
      </span>
      <Button onClick={closeDialog}>{busy ? "Hide" : "Cancel"}</Button>
      <Button type="submit" variant="primary" aria-disabled={busy}>
        {total > 1 ? `Start ${total} agents` : `Start ${picked[0]?.title ?? "a shell"}`}
      </Button>
    </>
  );
  return (
    <Dialog title="New agent" width={620} footer={footer} onSubmit={() => void submit()}>
      <div className="newagent" onKeyDown={onKeyDown}>
        <FolderField value={form.folder} onChange={(folder) => edit({ folder, base: "", error: "" })} />
        <fieldset className="field">
          <legend>Agents</legend>
          {picked.length > 0 && (
            <Count value={form.count} each={picked.length > 1} onChange={(count) => choose({ count })} />
          )}
          <div className="newagent-agents">
            {!known.data && !known.error && <Spinner label="Looking for agents…" />}
            {offered.map((agent) => (
              <AgentChoice
                key={agent.name}
                agent={agent}
                checked={picked.includes(agent)}
                onChange={(on) => choose({ chosen: true, agents: toggled(draft.agents, agent.name, on) })}
              />
            ))}
            {known.data && offered.length === 0 && (
              <p className="muted">
                None is installed{machine && ` on ${machine}`}. Berth knows {missing.join(", ")} and more;{" "}
                {machine ? "“Edit its settings” in the Machines panel" : "Settings"} adds any other.
              </p>
            )}
          </div>
          {picked
            .filter(({ setup }) => setup === "unasked")
            .map(({ name, title, files }) => (
              <label key={name} className="newagent-consent">
                <input
                  type="checkbox"
                  checked={!declined.includes(name)}
                  onChange={(event) => edit({ declined: toggled(declined, name, !event.target.checked) })}
                />
                <span>
                  Let Berth add <code>{files.join(", ")}</code>, through which {title} says when it needs you. It does
                  nothing outside Berth, and Settings removes it.
                </span>
              </label>
            ))}
        </fieldset>
        <label className="field">
          <span>Prompt</span>
          <textarea
            className="input"
            rows={5}
            placeholder="What should be done? You can also leave this empty."
            autoFocus={folder !== ""}
            value={prompt}
            onChange={(event) => edit({ prompt: event.target.value })}
          />
        </label>
        <WorktreeField draft={draft} project={project.data} onChange={edit} />
        {(form.error || known.error) && (
          <p className="newagent-error" role="alert">
            {form.error || known.error}
          </p>
        )}
      </div>
    </Dialog>
  );
}

function toggled(names: string[], name: string, on: boolean): string[] {
  return [...names.filter((other) => other !== name), ...(on ? [name] : [])];
}

function Count({ value, each, onChange }: { value: number; each: boolean; onChange: (count: number) => void }) {
  return (
    <div className="newagent-count" role="group" aria-label="How many">
      <IconButton icon={Minus} label="Fewer" disabled={value === 1} onClick={() => onChange(value - 1)} />
      <output>
        {value}
        {each ? " of each" : "×"}
      </output>
      <IconButton icon={Plus} label="More" disabled={value === maxCount} onClick={() => onChange(value + 1)} />
    </div>
  );
}

function AgentChoice(props: { agent: Agent; checked: boolean; onChange: (on: boolean) => void }) {
  const { agent, checked, onChange } = props;
  return (
    <label className="newagent-agent" title={agent.path}>
      <input type="checkbox" disabled={!agent.path} checked={checked} onChange={() => onChange(!checked)} />
      <span>
        {agent.title}
        {!agent.path && <small> not installed</small>}
        {agent.path && agent.untested && <small> untested</small>}
      </span>
    </label>
  );
}
