import { History, X } from "lucide-react";
import { host } from "../../api/link";
import { runCommand } from "../../commands/table";
import { listTerminals, usePage, useTopic } from "../../state/store";
import { Banner, Button, IconButton, toastError } from "../kit";

/** What the host has to tell the person, until it is dismissed or no longer true. */
export function Notices() {
  const notices = useTopic("notices") ?? [];
  const resumable = usePage((state) => listTerminals(state).some((terminal) => terminal.resumable));
  return notices.map(({ kind, text }) => {
    const dismiss = () => void host.call("notice.dismiss", { kind }).catch(toastError);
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
        {text}
      </Banner>
    );
  });
}
