import { Button, openDialog } from "../kit";
import { TrustDialog } from "../projects/TrustDialog";

/** Shows the commands of a repository's filters, to be trusted. */
export function TrustButton({ folder, onTrusted }: { folder: string; onTrusted?: () => void }) {
  return <Button onClick={() => openDialog(<TrustDialog {...{ folder, onTrusted }} />)}>Trust…</Button>;
}
