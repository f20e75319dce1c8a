import { X } from "lucide-react";
import { useState } from "react";
import { runCommand } from "../../commands/table";
import { usePage, useTopic } from "../../state/store";
import { Banner, Button, IconButton } from "../kit";

/** Points at the first line of [keys] that has no effect. Settings lists them all. */
export function DeadKeys() {
  const [first, ...more] = useTopic("settings")?.dead_keys ?? [];
  const inSettings = usePage((state) => state.screen === "settings");
  const [dismissed, setDismissed] = useState("");
  if (!first || first.text === dismissed || inSettings) return null;
  const actions = (
    <>
      <Button onClick={() => runCommand("settings.edit")}>Edit the file</Button>
      <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(first.text)} />
    </>
  );
  return (
    <Banner tone="warning" actions={actions}>
      config.toml, line {first.line}: {first.text}.{more.length > 0 && ` Settings lists ${more.length} more.`}
    </Banner>
  );
}
