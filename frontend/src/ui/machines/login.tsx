// Connecting for a person, who answers whatever ssh asks.
import { useEffect, useRef, useState } from "react";
import { host } from "../../api/link";
import type { LoginPrompt, Machine } from "../../api/wire";
import { Button, closeDialog, Dialog, openDialog } from "../kit";

/** The machines that this page is connecting, so that a second click asks nothing twice. */
const underWay = new Set<string>();

/** Puts each of ssh's questions to the person. It returns false if they gave up. */
export async function logIn(name: string, begin: () => Promise<Machine>): Promise<boolean> {
  if (underWay.has(name)) return false;
  underWay.add(name);
  try {
    for (let { prompt } = await begin(); prompt;) {
      const { id } = prompt;
      const text = await ask(name, prompt);
      if (text === undefined) {
        await host.call("machine.answer", { name, id, cancel: true }).catch(() => undefined); // which fails the login
        return false;
      }
      ({ prompt } = await host.call("machine.answer", { name, id, text }));
    }
    return true;
  } finally {
    underWay.delete(name);
  }
}

export function connect(name: string): Promise<boolean> {
  return logIn(name, () => host.call("machine.connect", { name }));
}

function ask(name: string, prompt: LoginPrompt): Promise<string | undefined> {
  return new Promise((answer) => openDialog(<Question name={name} prompt={prompt} answer={answer} />));
}

interface QuestionProps {
  name: string;
  prompt: LoginPrompt;
  answer: (text: string | undefined) => void;
}

function Question({ name, prompt, answer }: QuestionProps) {
  const [typed, setTyped] = useState("");
  const given = useRef<string>(undefined);
  useEffect(() => () => answer(given.current), [answer]);
  const give = (text: string) => {
    if (given.current !== undefined) return;
    given.current = text;
    closeDialog();
  };
  const isKey = !prompt.secret && prompt.text.includes("(yes/no");
  const footer = (
    <>
      <Button onClick={closeDialog} autoFocus={isKey}>
        Cancel
      </Button>
      {isKey ? (
        <Button variant="primary" onClick={() => give("yes")}>
          Trust this key
        </Button>
      ) : (
        <Button type="submit" variant="primary">
          Continue
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={`Log in to ${name}`} width={isKey ? 620 : 440} footer={footer} onSubmit={() => give(typed)}>
      <label className="field">
        <span className="machine-prompt">{prompt.text.trim()}</span>
        {!isKey && (
          <input
            className="input"
            type={prompt.secret ? "password" : "text"}
            autoComplete="off"
            autoFocus
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
      </label>
      {!isKey && <p className="muted">ssh asks this. Berth passes your answer on, and does not keep it.</p>}
    </Dialog>
  );
}
