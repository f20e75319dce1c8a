import { Play } from "lucide-react";
import type { Command } from "../../api/wire";
import { Button, closeDialog, Dialog, Exact } from "../kit";

/** Asks which of several run commands to start. */
export function RunDialog({ commands, start }: { commands: Command[]; start: (name: string) => void }) {
  const choose = (name: string) => {
    closeDialog();
    start(name);
  };
  return (
    <Dialog title="Run a command">
      <div className="run-choices">
        {commands.map(({ name = "", text }) => (
          <Button key={name} variant="ghost" icon={Play} onClick={() => choose(name)}>
            {name}
            <code className="truncate">
              <Exact text={text} />
            </code>
          </Button>
        ))}
      </div>
    </Dialog>
  );
}
