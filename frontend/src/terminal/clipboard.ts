// The clipboard as programs reach it, and the primary selection of Linux.
import { desktop } from "../api/desktop";
import { copyText, platform } from "../api/system";
import { usePage } from "../state/store";
import { toast, toastError } from "../state/toasts";

/** Handles OSC 52, of which only a write counts, and only from the terminal that has the keys. */
export function copyForProgram(request: string, focused: boolean): void {
  const [targets = "", encoded = ""] = request.split(";");
  if (!focused || !usePage.getState().topics.settings?.terminal.copy_from_programs) return;
  let text: string;
  try {
    text = new TextDecoder().decode(Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0)));
  } catch {
    return;
  }
  if (!text) return;
  if (targets === "p" && platform === "linux") return void desktop?.primary.write(text).catch(toastError);
  copyText(text).then(() => toast("The program copied text to the clipboard.", { ms: 2000 }), toastError);
}

export function offerPrimary(text: string, field: HTMLTextAreaElement): void {
  if (desktop) return void desktop.primary.write(text).catch(toastError);
  // A browser offers what is selected in a field.
  field.value = text;
  field.select();
}

/** Sends the primary selection the way of any other paste. */
export async function pastePrimary(field: HTMLTextAreaElement): Promise<void> {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", (await desktop?.primary.read()) ?? "");
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}
