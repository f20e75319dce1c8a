import { usePage } from "../../state/store";
import { Button, sentence, toastError } from "../kit";
import { connect } from "./login";
import { needsPerson } from "./words";

/** Stands in the header of a terminal whose machine is away. There it covers no line, and resizes no program. */
export function Reconnect({ name }: { name: string }) {
  const machine = usePage(({ topics }) => topics.machines?.find((known) => known.name === name));
  if (!machine) return null;
  const { status, problem } = machine;
  const waits = needsPerson(machine);
  const cause = sentence(problem);
  return (
    <div className="machine-away" title={cause}>
      <span className="muted truncate">
        {waits || status === "connected" ? cause : "Its programs do not depend on the link."}
      </span>
      {status === "unreachable" && (
        <Button variant={waits ? "primary" : "plain"} onClick={() => void connect(name).catch(toastError)}>
          {waits ? "Log in" : "Try now"}
        </Button>
      )}
    </div>
  );
}
