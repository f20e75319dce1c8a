import { usePage } from "../../state/store";
import { Banner, Button, sentence, toastError } from "../kit";
import { connect } from "./login";
import { needsPerson } from "./words";

/** Stands in the header of a terminal whose machine is away. There it covers no line, and resizes no program. */
export function AwayBar({ name }: { name: string }) {
  const machine = usePage(({ topics }) => topics.machines?.find((known) => known.name === name));
  if (!machine) return null;
  const { status, problem } = machine;
  const waits = needsPerson(machine);
  const action = status === "unreachable" && (
    <Button variant={waits ? "primary" : "plain"} onClick={() => void connect(name).catch(toastError)}>
      {waits ? "Log in" : "Try now"}
    </Button>
  );
  return (
    <div className="machine-away" title={problem}>
      <Banner tone="warning" actions={action}>
        <strong>{status === "connecting" ? `Connecting to ${name}…` : `${name} is unreachable.`}</strong>{" "}
        {waits || status === "connected"
          ? sentence(problem)
          : "Its programs do not depend on the link, and Berth keeps trying."}
      </Banner>
    </div>
  );
}
