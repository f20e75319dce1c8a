import { host, messageOf } from "../../api/link";
import { desktop } from "../../api/desktop";
import { toast } from "../kit";

/** Saves a bundle: through the native dialog in the window, and as a download in a browser. */
export async function exportDiagnostics(): Promise<void> {
  if (desktop) {
    const path = await desktop.exportDiagnostics();
    if (path) toast(`Saved ${path}`);
    return;
  }
  const { name, data } = await host.call("diagnostics.bundle", {}).catch((cause: unknown) => {
    throw new Error(`${messageOf(cause)} “berth diagnostics export -o FILE.zip” works without a host.`, { cause });
  });
  const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
