import { FilePen, X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { host } from "../../api/link";
import { platform } from "../../api/system";
import { useAnswer } from "../../state/useAnswer";
import { DefaultScrollback } from "../../api/wire";
import { closeScreen, selectTerminal } from "../../state/focus";
import { useTopic } from "../../state/store";
import { Button, confirm, counted, IconButton, toastError } from "../kit";
import { AgentSetup } from "./AgentSetup";
import { Choice, SchemeChoice, Switch, Text } from "./fields";
import { Keys } from "./Keys";
import { Profiles } from "./Profiles";
import { joinWords, splitWords } from "./words";

export async function editFile(): Promise<void> {
  const { terminal } = await host.call("settings.edit", {});
  if (terminal) selectTerminal(terminal);
}

async function agreeToScrollback(now: number, lines: unknown): Promise<boolean> {
  if (typeof lines !== "number" || lines >= now) return true;
  return confirm({
    title: `Keep only ${lines.toLocaleString("en")} lines of scrollback?`,
    description: `Each terminal keeps up to ${now.toLocaleString("en")} now. The older lines are deleted at once, and for good.`,
    action: "Delete older lines",
    danger: true,
  });
}

/** Asks before a setting costs closed terminals, if there are any. */
async function agreeToLose(title: string, which: string): Promise<boolean> {
  const { length } = await host.call("history.list", {}).catch(() => []);
  const description = `The history has ${counted(length, "closed terminal")}. This deletes ${which} at once, and for good.`;
  return length === 0 || confirm({ title, description, action: "Change it", danger: true });
}

export function SettingsScreen() {
  const settings = useTopic("settings");
  const file = useAnswer("settings.get", {}).data?.file;
  const shells = useAnswer("settings.shells", {}).data;
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => body.current?.focus(), []);
  if (!settings) return null;
  const { appearance, terminal, notifications, history, limits, worktrees, editor } = settings;
  const font = [appearance.font_family, "var(--font-mono)"].filter(Boolean).join(", ");

  return (
    <div
      className="settings"
      data-screen
      ref={body}
      tabIndex={-1}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || event.defaultPrevented) return;
        event.preventDefault(); // or WebKit hands the same Esc to the terminal, where it interrupts an agent
        body.current?.focus(); // a field saves when it is left
        closeScreen();
      }}
    >
      <div className="settings-column">
        <div className="settings-head">
          <div>
            <h1>Settings</h1>
            <p className="muted truncate" title={file}>
              Saved as you go, in {file ?? "config.toml"}
            </p>
          </div>
          <Button icon={FilePen} onClick={() => void editFile().catch(toastError)}>
            Edit the file
          </Button>
          <IconButton icon={X} label="Close Settings" onClick={closeScreen} />
        </div>

        <Section title="Appearance">
          <Choice
            name="appearance.theme"
            label="Theme"
            value={appearance.theme}
            choices={{ system: "System", light: "Light", dark: "Dark" }}
          />
          <SchemeChoice
            name="appearance.scheme"
            label="Terminal colours"
            value={appearance.scheme}
            hint={
              Object.values(settings.colors).some(Boolean)
                ? "Your own, under [colors] in the file, replace some of these."
                : "For your own, add [colors] to the file."
            }
          />
          <Text
            name="appearance.font_family"
            label="Font"
            placeholder="JetBrains Mono (bundled)"
            value={appearance.font_family}
          />
          <Text name="appearance.font_size" label="Font size" numeric value={String(appearance.font_size)} />
          <p className="settings-sample truncate" style={{ fontFamily: font, fontSize: appearance.font_size }}>
            $ git commit -m "0O 1lI {"{}"} -&gt; fix"
          </p>
          <Switch
            name="appearance.screen_reader"
            label="Screen-reader mode"
            hint="Output is read out as it arrives."
            value={appearance.screen_reader}
          />
        </Section>

        <Section title="Terminal">
          <Text
            name="terminal.shell"
            label="Shell"
            hint="For new terminals."
            placeholder="Your login shell"
            suggestions={shells ?? []}
            value={terminal.shell}
          />
          <Text
            name="terminal.scrollback"
            label="Lines of scrollback"
            numeric
            value={String(terminal.scrollback)}
            agree={(lines) => agreeToScrollback(terminal.scrollback, lines ?? DefaultScrollback)}
          />
          <Switch
            name="terminal.persist_output"
            label="Keep output on disk"
            hint="So that scrollback comes back after a crash or a reboot."
            value={terminal.persist_output}
            agree={() => agreeToLose("Keep no output on disk?", "all")}
          />
          <Switch
            name="terminal.copy_from_programs"
            label="Let programs copy"
            hint="The one you are typing in may set the clipboard. None can read it."
            value={terminal.copy_from_programs}
          />
          {platform === "mac" && (
            <Switch name="terminal.option_as_meta" label="Use Option as Meta" value={terminal.option_as_meta} />
          )}
          <Text
            name="editor.command"
            label="Editor"
            hint="Opens a clicked path. May hold {file}, {line} and {column}."
            placeholder="Found automatically"
            value={editor.command}
          />
          {editor.command && (
            <Switch name="editor.in_terminal" label="The editor needs a terminal" value={editor.in_terminal} />
          )}
        </Section>

        <Section title="Agents">
          <Switch name="notifications.waiting" label="Notify me when one needs me" value={notifications.waiting} />
          <Switch name="notifications.done" label="Notify me when one is done" value={notifications.done} />
          <Text
            name="notifications.command"
            label="Also run, for each notification"
            hint="Gets it as JSON on its input, even with no window open."
            placeholder="A command"
            value={joinWords(notifications.command)}
            parse={(text) => (text ? splitWords(text) : null)}
          />
          <Switch
            name="limits.continue"
            label="Continue after a usage limit"
            hint={`Types “${limits.prompt}” when the limit has ended.`}
            value={limits.continue}
          />
          <Text
            name="terminal.max_memory"
            label="Pause a terminal that holds more than"
            hint="Such as 4GiB, or 50% of the machine."
            placeholder="Never; only warn at 50%"
            value={terminal.max_memory}
          />
          <AgentSetup />
        </Section>

        <Section title="Profiles">
          <Profiles settings={settings} />
        </Section>

        <Section title="History">
          <Text
            name="history.max_age"
            label="Keep closed terminals for"
            hint="In hours: 336h is two weeks."
            value={history.max_age}
            agree={() => agreeToLose("Change how long they are kept?", "any that are older")}
          />
          <Text
            name="history.max_size"
            label="In at most"
            hint="The oldest make way. 0 keeps none."
            value={history.max_size}
            agree={() => agreeToLose("Change the history's size?", "any that do not fit")}
          />
        </Section>

        <Section title="Worktrees">
          <Text
            name="worktrees.copy"
            label="Ignored files to copy"
            hint="Patterns as in .gitignore, with commas between."
            value={worktrees.copy.join(", ")}
            parse={(text) => text.split(",").flatMap((pattern) => pattern.trim() || [])}
          />
          <Text name="worktrees.folder" label="Folder" placeholder="In Berth's data folder" value={worktrees.folder} />
        </Section>

        <Section title="Keys">
          <Keys settings={settings} />
        </Section>
      </div>
    </div>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <div className="settings-card">{children}</div>
    </section>
  );
}
