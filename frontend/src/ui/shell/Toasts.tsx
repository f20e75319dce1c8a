import { CircleAlert, X } from "lucide-react";
import { usePage } from "../../state/store";
import { dismissToast, useToasts } from "../../state/toasts";
import { Button, IconButton, Spinner } from "../kit";

export function Toasts() {
  const toasts = useToasts((state) => state.toasts);
  const lost = usePage((state) => state.link.state === "lost");
  const silent = usePage(({ link }) => link.state === "live" && link.silent);
  return (
    <div className="toasts" aria-live="polite">
      {lost && (
        <div className="toast late">
          <Spinner label="Reconnecting to the host…" />
        </div>
      )}
      {silent && (
        <div className="toast">
          <Spinner label="The host has stopped answering…" />
        </div>
      )}
      {toasts.map(({ key, text, tone, action }) => (
        <div key={key} className="toast">
          {tone === "error" && <CircleAlert size={15} className="state-failed" aria-label="Error" />}
          <span className="toast-text">{text}</span>
          {action && (
            <Button
              onClick={() => {
                dismissToast(key);
                action.run();
              }}
            >
              {action.label}
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(key)} />
        </div>
      ))}
    </div>
  );
}
