import "./palette.css";
import { Command as Menu, defaultFilter } from "cmdk";
import { useState, type ReactNode } from "react";
import type { Terminal } from "../../api/wire";
import { useShortcuts } from "../../commands/shortcuts";
import { allCommands, isEnabled, runCommand } from "../../commands/table";
import { selectTerminal } from "../../state/actions";
import { baseName, nameOf } from "../../state/names";
import { listTerminals } from "../../state/store";
import { closeDialog, Dialog, openDialog, StateIcon, stateOf } from "../kit";

interface Choice {
  id: string;
  label: string;
  /** Other words that find it. */
  words?: string;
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
  openDialog(<Palette prompt="Go to a terminal, or run a command" choices={choices} />);
}

export function pickTerminal(prompt: string, terminals: Terminal[], picked: (id: string) => void): void {
  openDialog(<Palette prompt={prompt} choices={terminalChoices(terminals, picked)} />);
}

function terminalChoices(terminals: Terminal[], picked: (id: string) => void): Choice[] {
  return terminals.map((terminal) => {
    const detail = [baseName(terminal.project), terminal.agent, stateOf(terminal)].filter(Boolean).join(" · ");
    return {
      id: `terminal ${terminal.id}`,
      label: nameOf(terminal),
      words: `${detail} ${terminal.title.slice(0, 80)}`,
      icon: <StateIcon terminal={terminal} />,
      detail,
      choose: () => picked(terminal.id),
    };
  });
}

// Terminals and commands are ranked as one list, so that Enter always takes the best match.
function rank(choices: Choice[], query: string): Choice[] {
  if (!query) return choices;
  const score = ({ label, words }: Choice) =>
    Math.max(defaultFilter(label, query), words ? defaultFilter(`${label} ${words}`, query) / 2 : 0);
  return choices
    .map((choice) => ({ choice, score: score(choice) }))
    .filter(({ score }) => score > 0.001)
    .sort((a, b) => b.score - a.score)
    .map(({ choice }) => choice);
}

function Palette({ prompt, choices }: { prompt: string; choices: Choice[] }) {
  const [query, setQuery] = useState("");
  const shortcut = useShortcuts();
  const found = rank(choices, query.trim()).slice(0, maxShown);
  return (
    <Dialog title={prompt} width={560} bare>
      <Menu className="palette" label={prompt} shouldFilter={false} loop>
        <Menu.Input placeholder={prompt} value={query} onValueChange={setQuery} maxLength={100} />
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
              <span className="truncate">{label}</span>
              <span className="palette-detail truncate">{detail ?? <kbd>{shortcut(command)}</kbd>}</span>
            </Menu.Item>
          ))}
        </Menu.List>
        {found.length === 0 && <p className="palette-none">Nothing matches.</p>}
      </Menu>
    </Dialog>
  );
}
