// The dialogs that are open, and the questions that commands ask.
import type { ReactElement } from "react";
import { returnFocus } from "./focus";
import { usePage } from "./store";

export interface Question {
  title: string;
  description?: string;
  /** Text that is shown as it is, below the description. */
  preview?: string;
  /** The words on the button that agrees. */
  action: string;
  danger?: boolean;
}

type Content = { element: ReactElement } | { question: Question; answer: (agreed: boolean) => void };

export type OpenDialog = Content & { id: number; opener: Element | null };

let lastId = 0;

function open(content: Content): void {
  const dialog = { ...content, id: ++lastId, opener: document.activeElement };
  usePage.setState(({ dialogs }) => ({ dialogs: [...dialogs, dialog] }));
}

/** Shows an element that draws a `Dialog`, above any that is open. */
export function openDialog(element: ReactElement): void {
  open({ element });
}

/** Asks a question. Closing the dialog in any other way is a no. */
export function confirm(question: Question): Promise<boolean> {
  return new Promise((answer) => open({ question, answer }));
}

/** Closes the topmost dialog. */
export function closeDialog(): void {
  const { dialogs } = usePage.getState();
  const top = dialogs.at(-1);
  if (!top) return;
  usePage.setState({ dialogs: dialogs.slice(0, -1) });
  if ("answer" in top) top.answer(false);
  // The dialog below keeps the keys to itself, and gives them to the field that last had them.
  if (dialogs.length > 1) queueMicrotask(() => top.opener instanceof HTMLElement && top.opener.focus());
  else returnFocus(top.opener);
}

export function isDialogOpen(): boolean {
  return usePage.getState().dialogs.length > 0;
}
