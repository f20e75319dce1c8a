import { History, X } from "lucide-react";
import { host } from "../../api/link";
import { runCommand } from "../../commands/table";
import { useMachineNames } from "../../state/machines";
import { listTerminals, usePage } from "../../state/store";
import { Banner, Button, IconButton, toastError } from "../kit";

/** What each host has to tell the person, until it is dismissed or no longer true. */
export function Notices() {
  return ["", ...useMachineNames()].map((machine) => <NoticesOf key={machine} machine={machine} />);
}

function NoticesOf({ machine }: { machine: string }) {
  const notices = usePage(({ topicsOn }) => topicsOn.get(machine)?.notices) ?? [];
  const resumable = usePage((state) => listTerminals(state).some((terminal) => terminal.resumable));
  return notices.map(({ kind, text }) => {
    const dismiss = () => void host.callOn(machine, "notice.dismiss", { kind }).catch(toastError);
    const actions = (
      <>
        {kind === "restored" && resumable && (
          <Button icon={History} onClick={() => runCommand("agent.resume_all")}>
            Resume all
          </Button>
        )}
        <IconButton icon={X} label="Dismiss" onClick={dismiss} />
      </>
    );
    return (
      <Banner key={kind} tone={kind === "restored" ? "info" : "warning"} actions={actions}>
        {machine && <strong>{machine}: </strong>}
        {text}
      </Banner>
    );
  });
}
