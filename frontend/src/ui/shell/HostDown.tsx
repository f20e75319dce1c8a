import { Download, RotateCw, Unplug } from "lucide-react";
import { useState } from "react";
import { desktop } from "../../api/desktop";
import { tryAgain } from "../../state/link";
import { Button, EmptyState, toast, toastError } from "../kit";

async function exportBundle(): Promise<void> {
  const path = await desktop?.exportDiagnostics();
  if (path) toast(`Saved ${path}`);
}

// What follows the cause is the command line's advice, for which there are buttons here.
function sentence(reason: string): string {
  const cause = reason.replace(/; your programs.*/s, ".");
  return cause.charAt(0).toUpperCase() + cause.slice(1);
}

export function HostDown({ reason }: { reason: string }) {
  const [trying, setTrying] = useState(false);
  const retry = () => {
    setTrying(true);
    void tryAgain()
      .catch(toastError)
      .finally(() => setTrying(false));
  };
  const actions = (
    <>
      <Button variant="primary" icon={RotateCw} onClick={() => trying || retry()} autoFocus>
        {trying ? "Trying…" : "Try again"}
      </Button>
      {desktop && (
        <Button icon={Download} onClick={() => void exportBundle().catch(toastError)}>
          Export diagnostics
        </Button>
      )}
    </>
  );
  return (
    <main className="main">
      <EmptyState icon={Unplug} title="Berth cannot reach its host" actions={actions}>
        <p className="host-reason" role="alert">
          {sentence(reason)}
        </p>
        <p>A crash of the host ends no program. Your terminals come back here as soon as a host runs.</p>
        {!desktop && (
          <p>
            Start one with <code>berth host start</code>. For a bug report, run{" "}
            <code>berth diagnostics export -o berth.zip</code>.
          </p>
        )}
      </EmptyState>
    </main>
  );
}
