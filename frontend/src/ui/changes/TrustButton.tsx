import { host } from "../../api/link";
import { Button, confirm, toastError } from "../kit";

/** Shows the commands of a repository's filters, to be trusted. */
export function TrustButton({ folder, onTrusted }: { folder: string; onTrusted?: () => void }) {
  const ask = async () => {
    const { commands } = await host.call("project.commands", { folder });
    const texts = commands.filter(({ role }) => role === "filter").map(({ text }) => text);
    if (!(await confirm({ title: "Trust these filters?", preview: texts.join("\n"), action: "Trust" }))) return;
    await host.call("project.trust", { folder, texts });
    onTrusted?.();
  };
  return <Button onClick={() => void ask().catch(toastError)}>Trust…</Button>;
}
