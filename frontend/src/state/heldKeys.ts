// The keys that were typed while the focus changed hands, and their delivery in order. It serves focus.ts alone.
import { toast } from "./toasts";

/** A terminal's view. */
export interface KeyTaker {
  press(key: KeyboardEvent): void;
  type(text: string): void;
}

interface Owner {
  shortcut(event: KeyboardEvent): boolean;
  /** Puts the focus where it belongs, now. */
  place(): void;
  focusedView(): KeyTaker | undefined;
}

/** The keys wait no longer for a host that does not answer. */
const maxPauseMs = 10_000;
const modifiers = ["Control", "Alt", "AltGraph", "Shift", "Meta", "CapsLock"];

let owner: Owner;
/** A string is text that came without a key, as from an input method. */
const held: (KeyboardEvent | string)[] = [];
let pauses = 0;
let draining = false;
let replaying = false;
/** Has the focus during a pause, so that an input method composes nothing in the terminal that is being left. */
let waitingRoom: HTMLTextAreaElement;

export function keysWaiting(): boolean {
  return pauses > 0;
}

/** Holds all keys until what it returns is called. `leaving` says that they will go elsewhere than now. */
export function pauseKeys(leaving: boolean): (outcome: "deliver" | "drop") => void {
  pauses++;
  if (leaving && !document.querySelector("[role=dialog]")) waitingRoom.focus({ preventScroll: true });
  let ended = false;
  const resume = (outcome: "deliver" | "drop") => {
    if (ended) return;
    ended = true;
    clearTimeout(timer);
    emptyWaitingRoom();
    if (outcome === "drop") drop();
    pauses--;
    void drain();
  };
  const timer = setTimeout(() => resume("drop"), maxPauseMs);
  return resume;
}

function drop(): void {
  if (held.splice(0).length > 0) toast("What you typed meanwhile was not sent to any terminal.", { tone: "error" });
}

function emptyWaitingRoom(): void {
  if (waitingRoom.value) held.push(waitingRoom.value);
  waitingRoom.value = "";
}

async function drain(): Promise<void> {
  if (draining) return;
  draining = true;
  try {
    while (pauses === 0) {
      owner.place();
      const next = held.shift();
      if (next === undefined) break;
      // What a key sets off in the page may take a few promises to ask for the next pause.
      if (deliver(next) === "page") await nextTask();
    }
  } finally {
    draining = false;
  }
}

function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve));
}

function deliver(key: KeyboardEvent | string): "terminal" | "page" {
  replaying = true;
  try {
    if (typeof key !== "string" && owner.shortcut(key)) return "page";
    const view = owner.focusedView();
    if (!view) typeIntoPage(key);
    else if (typeof key === "string") view.type(key);
    else view.press(key);
    return view ? "terminal" : "page";
  } finally {
    replaying = false;
  }
}

// A browser does nothing by itself for a key that a script sends, so this does what matters of it.
function typeIntoPage(key: KeyboardEvent | string): void {
  if (typeof key === "string") return void document.execCommand("insertText", false, key);
  const target = document.activeElement ?? document.body;
  if (!target.dispatchEvent(new KeyboardEvent("keydown", key)) || target !== document.activeElement) return;
  if ((key.ctrlKey && !key.getModifierState("AltGraph")) || key.metaKey) return;

  if (target instanceof HTMLButtonElement) {
    if (key.key === "Enter" || key.key === " ") target.click();
  } else if (key.key === "Enter" && target instanceof HTMLInputElement) {
    target.form?.requestSubmit();
  } else if (key.key === "Enter") {
    document.execCommand("insertLineBreak");
  } else if (key.key === "Backspace" || key.key === "Delete") {
    document.execCommand(key.key === "Delete" ? "forwardDelete" : "delete");
  } else if ([...key.key].length === 1) {
    document.execCommand("insertText", false, key.key);
  }
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function listenForKeys(given: Owner): void {
  owner = given;
  waitingRoom = document.body.appendChild(document.createElement("textarea"));
  Object.assign(waitingRoom, { className: "sr-only", tabIndex: -1, ariaLabel: "Terminal input" });
  waitingRoom.toggleAttribute("data-waiting-room");
  waitingRoom.addEventListener("input", (event) => (event as InputEvent).isComposing || emptyWaitingRoom());
  waitingRoom.addEventListener("compositionend", emptyWaitingRoom);

  const holding = () => !replaying && (pauses > 0 || draining);
  let downIn: EventTarget | null = null;
  const onKeyDown = (event: KeyboardEvent) => {
    if (replaying) return;
    downIn = event.target;
    if (event.isComposing || ["Process", "Dead", ...modifiers].includes(event.key)) return;
    if (holding() || hasFoundTerminal(event)) {
      swallow(event);
      held.push(event);
      void drain();
    } else if (owner.shortcut(event)) {
      swallow(event);
    }
  };
  const onBeforeInput = (event: InputEvent) => {
    if (!holding() || event.inputType !== "insertText" || !event.data) return;
    swallow(event);
    held.push(event.data);
  };
  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("beforeinput", onBeforeInput, { capture: true });
  // A key's keypress goes to whatever took the focus during its keydown. So the Esc that closes a
  // panel would reach the terminal too, and interrupt an agent.
  addEventListener("keypress", (event) => event.target === downIn || swallow(event), { capture: true });
}

/** A key that nothing has the focus for goes to the terminal, unless it copies what is selected in the page. */
function hasFoundTerminal(event: KeyboardEvent): boolean {
  const copies = (event.ctrlKey || event.metaKey) && getSelection()?.isCollapsed === false;
  if (event.target !== document.body || copies) return false;
  owner.place();
  return owner.focusedView() !== undefined;
}
