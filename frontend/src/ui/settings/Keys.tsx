import { RotateCcw } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { host } from "../../api/link";
import type { Settings } from "../../api/wire";
import { belongsToPrograms, bindings, displayKey, shortcutOf, workingKeys } from "../../commands/keys";
import { allCommands, type Command } from "../../commands/table";
import { bestFirst } from "../../state/match";
import { Banner, Button, IconButton, toast, toastError } from "../kit";

function bind(id: string, shortcut: string | null): void {
  host.call("settings.set", { values: { [`keys.${id}`]: shortcut } }).catch(toastError);
}

export function Keys({ settings }: { settings: Settings }) {
  const overrides = settings.keys;
  const [filter, setFilter] = useState("");
  const commands = allCommands().toSorted((a, b) => a.title.localeCompare(b.title, "en", { numeric: true }));
  const bound = bindings(allCommands(), workingKeys(settings));
  const matching = bestFirst(commands, filter, ({ id, title }) => ({
    label: title,
    words: `${id} ${bound.get(id) ?? ""}`,
  }));

  const rebind = (id: string, shortcut: string) => {
    const loser = commands.find((other) => other.id !== id && bound.get(other.id) === shortcut);
    if (!loser) return bind(id, shortcut);
    // A key that the file gives to two commands would go to whichever comes first.
    const values = { [`keys.${id}`]: shortcut, ...(loser.id in overrides && { [`keys.${loser.id}`]: "" }) };
    host
      .call("settings.set", { values })
      .then(() => toast(`${displayKey(shortcut)} was taken from “${loser.title}”.`), toastError);
  };

  return (
    <>
      {settings.dead_keys?.map(({ command, line, text }) => (
        <Banner key={command} tone="warning" actions={<Button onClick={() => bind(command, null)}>Remove</Button>}>
          Line {line}: {text}.
        </Banner>
      ))}
      <div className="setting">
        <input
          className="input keys-filter"
          aria-label="Filter the commands"
          placeholder="Filter by command or key"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </div>
      {matching.map((command) => (
        <KeyRow
          key={command.id}
          command={command}
          shortcut={bound.get(command.id)}
          changed={command.id in overrides}
          onRecord={(shortcut) => rebind(command.id, shortcut)}
        />
      ))}
      {matching.length === 0 && <p className="setting muted">No command matches.</p>}
    </>
  );
}

interface KeyRowProps {
  command: Command;
  shortcut: string | undefined;
  changed: boolean;
  onRecord: (shortcut: string) => void;
}

function KeyRow({ command: { id, title }, shortcut, changed, onRecord }: KeyRowProps) {
  const [recording, setRecording] = useState(false);
  const [refused, setRefused] = useState("");
  const stop = () => {
    setRecording(false);
    setRefused("");
  };
  const record = (event: KeyboardEvent) => {
    const pressed = shortcutOf(event.nativeEvent);
    if (!recording || pressed === "" || pressed === "Tab" || pressed === "Shift+Tab") return;
    event.preventDefault();
    if (pressed === "Backspace" || pressed === "Delete") onRecord("");
    else if (pressed !== "Esc" && belongsToPrograms(pressed)) return setRefused(pressed);
    else if (pressed !== "Esc") onRecord(pressed);
    stop();
  };
  const shown = shortcut ? displayKey(shortcut) : "None";
  return (
    <div className="setting keys-row">
      <p className="truncate">
        {title} <code className="muted">{id}</code>
      </p>
      {changed && <IconButton icon={RotateCcw} label={`Reset the key of ${title}`} onClick={() => bind(id, null)} />}
      <Button
        variant={recording ? "primary" : shortcut ? "plain" : "ghost"}
        aria-label={`${title}: ${recording ? "press a shortcut" : shown}`}
        data-records-keys={recording || undefined}
        onClick={(event) => {
          event.currentTarget.focus(); // WebKit does not focus a button that is clicked
          setRecording(true);
        }}
        onBlur={stop}
        onKeyDown={record}
      >
        {recording ? "Press a shortcut" : shown}
      </Button>
      {recording && (
        <p className={refused ? "setting-error" : "setting-hint"} role="status">
          {refused && `Shells and agents need ${displayKey(refused)}. `}Backspace removes the shortcut, and Esc keeps
          it.
        </p>
      )}
    </div>
  );
}
