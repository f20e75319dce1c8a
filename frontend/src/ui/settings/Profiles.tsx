import { Pencil, Plus, Trash2 } from "lucide-react";
import { host } from "../../api/link";
import type { Settings } from "../../api/wire";
import { runCommand } from "../../commands/table";
import { useAnswer } from "../../state/useAnswer";
import { Banner, Button, confirm, IconButton, openDialog, toastError } from "../kit";
import { ProfileDialog } from "./ProfileDialog";
import { joinWords } from "./words";

async function remove(name: string): Promise<void> {
  const description = "It is taken out of config.toml. Those that are running go on.";
  if (!(await confirm({ title: `Remove the profile “${name}”?`, description, action: "Remove", danger: true }))) return;
  await host.call("settings.set", { values: { [`agents.${name}`]: null } });
}

/** The user's own agents, and their own ways to start a known one. */
export function Profiles({ settings }: { settings: Settings }) {
  const missing = useAnswer("agent.list", {}, settings).data?.filter(({ path }) => path === "");
  return (
    <>
      {settings.bad_profiles?.map(({ name, line, text }) => (
        <Banner
          key={name}
          tone="warning"
          actions={<Button onClick={() => runCommand("settings.edit")}>Edit the file</Button>}
        >
          Line {line}: “{name}” is left out: {text}.
        </Banner>
      ))}
      {Object.entries(settings.agents).map(([name, profile]) => (
        <div key={name} className="setting" data-profile={name}>
          <div>
            {name}
            {missing?.some((agent) => agent.name === name) && (
              <span className="state-waiting"> · its program is not installed</span>
            )}
            <p className="setting-hint truncate">
              {[profile.extends && `Like ${profile.extends}`, joinWords(profile.command)].filter(Boolean).join(" · ")}
            </p>
          </div>
          <IconButton
            icon={Pencil}
            label={`Edit ${name}`}
            onClick={() => openDialog(<ProfileDialog editing={name} />)}
          />
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => void remove(name).catch(toastError)} />
        </div>
      ))}
      <div className="setting">
        <p className="setting-hint">Start an agent your own way, or add one that Berth does not know.</p>
        <Button icon={Plus} onClick={() => openDialog(<ProfileDialog />)}>
          Add a profile
        </Button>
      </div>
    </>
  );
}
