import "./palette.css";
import { Command as Menu } from "cmdk";
import { useState, type ReactNode } from "react";
import type { Terminal } from "../../api/wire";
import { useShortcuts } from "../../commands/shortcuts";
import { allCommands, isEnabled, runCommand } from "../../commands/table";
import { selectTerminal } from "../../state/focus";
import { bestFirst, type Findable } from "../../state/match";
import { findable } from "../../state/names";
import { folderName } from "../../state/paths";
import { listTerminals, usePage } from "../../state/store";
import { Clipped, closeDialog, Dialog, openDialog, StateIcon, stateOf } from "../kit";

export interface Choice extends Findable {
  id: string;
  icon?: ReactNode;
  detail?: string;
  command?: string;
  choose: () => void;
}

const maxShown = 100;

/** Every terminal, and every command that can run now. */
export function openPalette(): void {
  const commands = allCommands()
    .filter((command) => command.id !== "palette.open" && isEnabled(command))
    .map(({ id, title }) => ({ id, label: title, command: id, choose: () => runCommand(id) }));
  const choices = [...terminalChoices(listTerminals(), selectTerminal), ...commands];
  pick("Go to a terminal, or run a command", choices);
}

/** Asks for one of many things, which can be searched. */
export function pick(prompt: string, choices: Choice[]): void {
  openDialog(<Palette {...{ prompt, choices }} />);
}

export function pickTerminal(prompt: string, terminals: Terminal[], picked: (id: string) => void): void {
  pick(prompt, terminalChoices(terminals, picked));
}

function terminalChoices(terminals: Terminal[], picked: (id: string) => void): Choice[] {
  return terminals.map((terminal) => {
    const detail = [folderName(terminal.project), terminal.agent, stateOf(terminal)].filter(Boolean).join(" · ");
    return {
      id: `terminal ${terminal.id}`,
      ...findable(terminal, usePage.getState().topics.git?.[terminal.id]?.branch),
      icon: <StateIcon state={stateOf(terminal)} />,
      detail,
      choose: () => picked(terminal.id),
    };
  });
}

function Palette({ prompt, choices }: { prompt: string; choices: Choice[] }) {
  const [query, setQuery] = useState("");
  const shortcut = useShortcuts();
  // Terminals and commands are ranked as one list, so that Enter always takes the best match.
  const found = bestFirst(choices, query, (choice) => choice).slice(0, maxShown);
  return (
    <Dialog title={prompt} width={560} bare>
      <Menu className="palette" label={prompt} shouldFilter={false} loop>
        <Menu.Input autoFocus placeholder={prompt} value={query} onValueChange={setQuery} maxLength={100} />
        <Menu.List>
          {found.map(({ id, label, icon, detail, command, choose }) => (
            <Menu.Item
              key={id}
              value={id}
              onSelect={() => {
                closeDialog();
                choose();
              }}
            >
              <span className="palette-icon">{icon}</span>
              <Clipped text={label} />
              <span className="palette-detail truncate">{detail ?? <kbd>{shortcut(command)}</kbd>}</span>
            </Menu.Item>
          ))}
        </Menu.List>
        {found.length === 0 && <p className="palette-none">Nothing matches.</p>}
      </Menu>
    </Dialog>
  );
}
