/** Presses a key in a field again. A made-up event types nothing by itself, so `type` gets the key's text. */
export function replay(key: KeyboardEvent, field: HTMLElement, type: (text: string) => void): void {
  const unhandled = field.dispatchEvent(new KeyboardEvent("keydown", key));
  const command = key.metaKey || (key.ctrlKey && !key.altKey);
  if (unhandled && !command && [...key.key].length === 1) type(key.key);
}
