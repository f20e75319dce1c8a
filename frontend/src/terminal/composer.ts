// Text from an input method or a dead key. xterm.js finds that text by comparing its field before and
// after, and in WebKitGTK, which can end a composition that it never began, it sends old text again.
import type { Terminal } from "@xterm/xterm";
import { platform } from "../api/system";

/** The key code of a key that an input method has taken. */
const taken = 229;

/** Keeps composition from xterm.js, shows it at the cursor, and types its result. */
export function installComposer(xterm: Terminal, element: HTMLElement): void {
  const draft = document.createElement("span");
  Object.assign(draft, { className: "view-composing", hidden: true });
  element.append(draft);
  const early = { capture: true };
  let keyWasTaken = false;
  let syllable = ""; // the last that was typed, while the input method may yet change it

  const onKeyDown = (event: KeyboardEvent) => {
    const isMeta = platform === "mac" && event.altKey && xterm.options.macOptionIsMeta;
    keyWasTaken = !isMeta && (event.isComposing || event.keyCode === taken);
    if (keyWasTaken) event.stopPropagation();
    else if (event.key !== "Shift") syllable = "";
  };
  // On macOS the Korean input method composes nothing. It types a letter, and then replaces it as its
  // syllable grows, each time before the key is told of.
  const takeKorean = ({ inputType, data }: InputEvent): boolean => {
    const replaces = inputType === "insertReplacementText";
    if (inputType === "deleteContentBackward") syllable = "";
    if (!data || !/\p{Script=Hangul}/u.test(data) || (!replaces && inputType !== "insertText")) return false;
    if (!replaces || data !== syllable) xterm.input(replaces && syllable ? `\x7f${data}` : data);
    syllable = data.slice(-1);
    return true;
  };
  // An input method types some signs at once, without composing them.
  const onInput = (event: Event) => {
    const { inputType, data, isComposing } = event as InputEvent;
    if (platform === "mac" && !isComposing && takeKorean(event as InputEvent)) return event.stopPropagation();
    if (!keyWasTaken || isComposing) return;
    event.stopPropagation();
    if (inputType === "insertText" && data) xterm.input(data);
    if (inputType === "deleteContentBackward") xterm.input("\x7f");
  };
  const onComposition = (event: CompositionEvent) => {
    event.stopPropagation();
    const { left = "0", top = "0", height = "" } = xterm.textarea?.style ?? {};
    const font = `${xterm.options.fontSize}px ${xterm.options.fontFamily}`;
    Object.assign(draft.style, { left, top, font, lineHeight: height });
    draft.textContent = event.data;
    draft.hidden = event.type !== "compositionupdate";
    if (event.type === "compositionend" && event.data) xterm.input(event.data);
  };
  element.addEventListener("keydown", onKeyDown, early);
  element.addEventListener("input", onInput, early);
  element.addEventListener("focusout", () => {
    draft.hidden = true;
    syllable = "";
  });
  for (const type of ["compositionstart", "compositionupdate", "compositionend"] as const) {
    element.addEventListener(type, onComposition, early);
  }
}
