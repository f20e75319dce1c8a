import { Download, Play, Power, RotateCw, Unplug } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { desktop } from "../../api/desktop";
import { tryAgain } from "../../state/link";
import type { Outage } from "../../state/store";
import { Button, EmptyState, sentence, toast, toastError } from "../kit";
import { exportDiagnostics } from "../recovery/export";

/** What stands in for the terminals while there is no host. A browser can start none, so it names the command. */
export function HostDown({ outage }: { outage: Outage }) {
  if (outage.cause === "stopped") return <Stopped />;
  if (outage.cause === "token") {
    return (
      <Screen icon={Unplug} title="This page needs a new link">
        <p role="alert">
          Its token is missing or out of date. Run <code>berth web</code> for another.
        </p>
      </Screen>
    );
  }
  return desktop ? <DownInWindow reason={outage.reason} /> : <DownInBrowser restarting={outage.cause === "restart"} />;
}

function Stopped() {
  return (
    <Screen icon={Power} title="Berth is stopped" actions={desktop && <Start icon={Play} label="Start" />}>
      <p role="status">Its programs have ended. Your tabs and their text are kept.</p>
      {!desktop && (
        <p>
          Run <code>berth host start</code>, and this page comes back by itself.
        </p>
      )}
    </Screen>
  );
}

function DownInWindow({ reason }: { reason: string }) {
  const actions = (
    <>
      <Start icon={RotateCw} label="Try again" />
      <Button icon={Download} onClick={() => void exportDiagnostics().catch(toastError)}>
        Export diagnostics
      </Button>
    </>
  );
  return (
    <Screen icon={Unplug} title="Berth cannot reach its host" actions={actions}>
      <p className="host-reason" role="alert">
        {causeOf(reason)}
      </p>
      <p>A crash of the host ends no program. Your terminals come back here as soon as a host runs.</p>
    </Screen>
  );
}

function DownInBrowser({ restarting }: { restarting: boolean }) {
  return (
    <Screen icon={Unplug} title="Berth cannot reach its host">
      <p className="host-reason" role="alert">
        {restarting
          ? "The host left for a restart, and no new one has been able to start."
          : "The host ended unexpectedly, and no new one has started."}
      </p>
      <p>
        Run <code>berth host start</code>. It starts one, or says what is in the way. This page then comes back by
        itself.
      </p>
      <p>
        For a bug report, run <code>berth diagnostics export</code>.
      </p>
    </Screen>
  );
}

// It can appear in the middle of a word. No button has the focus, or the next space would press it.
function Screen(props: Parameters<typeof EmptyState>[0]): ReactNode {
  const main = useRef<HTMLElement>(null);
  useEffect(() => main.current?.focus(), []);
  const onKeyDown = ({ target, key, ctrlKey, metaKey }: KeyboardEvent) => {
    if (target !== main.current || key.length > 1 || ctrlKey || metaKey) return;
    toast("What you type here is not sent to any terminal.", { tone: "error", key: "typed without a host" });
  };
  return (
    <main className="main" ref={main} tabIndex={-1} onKeyDown={onKeyDown}>
      <EmptyState {...props} />
    </main>
  );
}

function Start({ icon, label }: { icon: typeof Play; label: string }) {
  const [starting, setStarting] = useState(false);
  const start = () => {
    setStarting(true);
    void tryAgain()
      .catch(toastError)
      .finally(() => setStarting(false));
  };
  return (
    <Button variant="primary" icon={icon} onClick={() => starting || start()}>
      {starting ? "Starting…" : label}
    </Button>
  );
}

// What follows the cause is the command line's advice, for which there are buttons here.
function causeOf(reason: string): string {
  return sentence(reason.replace(/; your programs.*/s, "."));
}
