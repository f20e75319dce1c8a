// All that is put into a terminal without being typed: text, images and dropped files.
import { host } from "../api/link";
import { desktop } from "../api/desktop";
import { machineOf } from "../api/machines";
import { platform } from "../api/system";
import { MaxInputBytes, MaxPasteBytes } from "../api/wire";
import { confirm } from "../state/dialogs";
import { handOver, selectTerminal } from "../state/focus";
import { baseName } from "../state/paths";
import { toast, toastError } from "../state/toasts";
import { viewOf } from "../terminal";
import { quotePath } from "../terminal/paths";
import { formatBytes } from "../state/units";

// The host's limit, checked here so that nothing is sent in part. The brackets take a few bytes.
const maxTextBytes = MaxInputBytes - 16;
const uploadNoticeMs = 3_600_000;

async function pasteText(id: string, pasted: string): Promise<void> {
  // An escape could end a bracketed paste early, and other controls would act as keys.
  const text = pasted.replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g, "");
  if (!text) return;
  const { size } = new Blob([text]);
  if (size > maxTextBytes) throw new Error(`Nothing was pasted: ${formatBytes(size)} is over the limit of 4 MiB.`);

  const lines = text.replace(/[\r\n]$|\r\n$/, "").split(/\r\n|[\r\n]/);
  if (lines.length > 1 && !viewOf(id)?.bracketedPaste) {
    const preview = lines.slice(0, 8).map((line) => line.slice(0, 200));
    const agreed = await confirm({
      title: `Paste ${lines.length.toLocaleString("en")} lines?`,
      description: "This program may run each line as it arrives.",
      preview: [...preview, ...(lines.length > 8 ? ["…"] : [])].join("\n"),
      action: "Paste",
    });
    if (!agreed) return;
  }
  const view = viewOf(id);
  if (view) view.paste(text);
  else await host.call("terminal.send", { terminal: id, text, paste: true });
}

function pastePaths(id: string, paths: string[]): Promise<void> {
  const windows = platform === "windows" && !machineOf(id);
  return pasteText(id, paths.map((path) => `${quotePath(path, windows)} `).join(""));
}

/** Types the paths of this machine's files. Another machine gets copies first. */
async function pasteFiles(id: string, paths: string[]): Promise<void> {
  const name = machineOf(id);
  if (!name) return pastePaths(id, paths);
  const copies: string[] = [];
  for (const path of paths) {
    const done = toast(`Uploading ${baseName(path)} to ${name}…`, { ms: uploadNoticeMs });
    copies.push((await host.call("machine.upload", { name, path }).finally(done)).path);
  }
  await pastePaths(id, copies);
}

async function saveImage(id: string, image: Blob): Promise<string> {
  if (image.size > MaxPasteBytes) throw new Error(`The image is ${formatBytes(image.size)}; the limit is 10 MiB.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error("The image could not be read."));
    reader.readAsDataURL(image);
  });
  return (await host.callOn(machineOf(id), "paste.save", { data: url.slice(url.indexOf(",") + 1) })).path;
}

/** Takes what a paste or a drop event carries. */
export async function pasteTransfer(id: string, data: DataTransfer): Promise<void> {
  const text = data.getData("text/plain");
  const files = [...data.files];
  const images = files.filter((file) => file.type.startsWith("image/"));
  const paths = data
    .getData("text/uri-list")
    .split(/\r?\n/)
    .filter((uri) => uri.startsWith("file:///"))
    .map((uri) => decodeURIComponent(new URL(uri).pathname).replace(/^\/(?=[A-Za-z]:)/, ""));

  if (paths.length > 0) await pasteFiles(id, paths);
  else if (text) await pasteText(id, text);
  else if (images.length > 0) await pastePaths(id, await Promise.all(images.map((image) => saveImage(id, image))));
  else if (files.length > 0) throw new Error("A browser does not tell where a file is. Use Berth's own window.");
}

/** The Paste command: the clipboard's text, or else its image. */
export async function pasteClipboard(id: string): Promise<void> {
  // An Enter that follows the paste at once must not overtake it.
  let text = "";
  let pasted: Promise<void> | undefined;
  await handOver(
    async () => {
      text = await (desktop ? desktop.clipboard.read() : navigator.clipboard.readText());
      pasted = pasteText(id, text);
    },
    { leaving: false },
  );
  if (text) return pasted;
  for (const item of (await navigator.clipboard?.read().catch(() => undefined)) ?? []) {
    const type = item.types.find((offered) => offered.startsWith("image/"));
    if (type) return pastePaths(id, [await saveImage(id, await item.getType(type))]);
  }
}

export function acceptDroppedFiles(): void {
  // A file that misses every terminal would otherwise replace the page.
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  desktop?.onFileDrop(({ x, y, paths }) => {
    const id = document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-pane]")?.dataset.pane;
    if (!id) return;
    selectTerminal(id);
    pasteFiles(id, paths).catch(toastError);
  });
}
