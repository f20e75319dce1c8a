// What the window does natively and a browser does in its own way.
import { desktop } from "./desktop";

const agent = globalThis.navigator?.userAgent ?? "";

export const platform: "mac" | "windows" | "linux" = agent.includes("Macintosh")
  ? "mac"
  : agent.includes("Windows")
    ? "windows"
    : "linux";

export function copyText(text: string): Promise<void> {
  return desktop ? desktop.clipboard.write(text) : navigator.clipboard.writeText(text);
}

/** Opens a web or mail address. Terminal output is untrusted, so any other scheme is refused. */
export async function openURL(url: string): Promise<void> {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) throw new Error("Only http, https and mailto links are opened.");
  if (desktop) await desktop.openURL(url);
  else window.open(url, "_blank", "noopener,noreferrer");
}

/** WebKitGTK has no name for the key of Shift+Tab. This gives it one, before any other listener looks. */
export function nameShiftTab(): void {
  const name = (event: KeyboardEvent) => {
    if (event.code === "Tab" && event.key === "Unidentified") Object.defineProperty(event, "key", { value: "Tab" });
  };
  for (const type of ["keydown", "keyup"] as const) addEventListener(type, name, { capture: true });
}
