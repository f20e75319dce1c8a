import { useState } from "react";
import { host, messageOf } from "../../api/link";
import { useTopic } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, closeDialog, Dialog } from "../kit";
import { changesOf, formOf, type Form } from "./profileForm";

/** Adds a profile, or edits the one of that name. Its other keys stay as the file has them. */
export function ProfileDialog({ editing }: { editing?: string }) {
  const profiles = useTopic("settings")?.agents ?? {};
  const known = useAnswer("agent.list", {}).data ?? [];
  const [before] = useState((editing && profiles[editing]) || {});
  const [name, setName] = useState(editing ?? "");
  const [form, setForm] = useState(formOf(before));
  const [error, setError] = useState("");
  const [saving, setSaving] = useState(false);

  const save = async () => {
    if (!/^[A-Za-z0-9][\w-]*$/.test(name)) throw new Error("Give it a name of letters, digits, - and _.");
    if (!editing && Object.hasOwn(profiles, name)) throw new Error(`There is a profile “${name}” already.`);
    const changes = Object.entries(changesOf(before, form));
    if (!editing && changes.length === 0) throw new Error("Give it a command, or an agent that it is like.");
    const values = Object.fromEntries(changes.map(([key, value]) => [`agents.${name}.${key}`, value]));
    if (changes.length > 0) await host.call("settings.set", { values });
    closeDialog();
  };
  const submit = () => {
    if (saving) return;
    setSaving(true);
    save().catch((failure) => {
      setError(messageOf(failure));
      setSaving(false);
    });
  };
  const bound = (key: keyof Form) => ({
    className: "input mono",
    spellCheck: false,
    autoComplete: "off",
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [key]: target.value }),
  });
  const field = (key: keyof Form, label: string, placeholder: string) => (
    <label className="field">
      <span>{label}</span>
      <input {...bound(key)} placeholder={`e.g. ${placeholder}`} />
    </label>
  );

  const footer = (
    <>
      <p className="setting-error profile-error" role="alert">
        {error}
      </p>
      <Button onClick={closeDialog}>Cancel</Button>
      <Button type="submit" variant="primary">
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={editing ? `Profile ${editing}` : "New profile"} width={600} footer={footer} onSubmit={submit}>
      <div className="profile-row">
        {!editing && (
          <label className="field">
            <span>Name</span>
            <input
              className="input"
              spellCheck={false}
              value={name}
              onChange={(event) => setName(event.target.value.trim())}
            />
          </label>
        )}
        <label className="field">
          <span>Like</span>
          <select {...bound("extends")} className="input">
            <option value="">No agent that Berth knows</option>
            {known
              .filter((agent) => agent.name !== editing || agent.name === form.extends)
              .map((agent) => (
                <option key={agent.name} value={agent.name}>
                  {agent.title}
                </option>
              ))}
          </select>
        </label>
      </div>
      {field("command", "Command", form.extends ? `${form.extends} --model …` : "my-agent --fast")}
      <label className="field">
        <span>Environment</span>
        <textarea {...bound("env")} rows={2} placeholder="NAME=value, one to a line" />
      </label>
      {!form.extends && (
        <>
          <div className="profile-row">
            {field("prompt", "Arguments for the first prompt", "--task {prompt}")}
            {field("resume", "Arguments to resume", "--continue")}
          </div>
          <div className="profile-row">
            {field("ready", "Ready", "^>$")}
            {field("working", "Working", "esc to stop")}
            {field("waiting", "Waiting", "\\(y/n\\)")}
          </div>
          <p className="setting-hint">
            These three are regular expressions for the screen's last rows. The queue needs the first.
          </p>
        </>
      )}
    </Dialog>
  );
}
