import { useAnswer } from "../../state/useAnswer";
import { Exact } from "../kit";
import { useForm } from "./start";

/** What berth.toml would run in a new worktree, if the person has yet to see it, or else what is wrong with the file. */
export function SetupField({ folder }: { folder: string }) {
  const { trust, busy } = useForm();
  const { commands = [], problem } = useAnswer("project.commands", { folder }, busy).data ?? {};
  const setup = commands.find(({ role, trusted }) => role === "setup" && !trusted);
  if (problem) {
    return (
      <p className="newagent-warning" role="status">
        <Exact text={problem} />
        <br />
        Until that is mended, a worktree starts without its setup.
      </p>
    );
  }
  if (!setup) return null;
  const ticked = trust?.folder === folder && trust.text === setup.text;
  return (
    <div className="newagent-setup" role="group" aria-label="Setup">
      <p>
        This project's <code>berth.toml</code> sets up each new worktree with:
      </p>
      <pre tabIndex={0}>
        <Exact text={setup.text} />
      </pre>
      <label className="newagent-check">
        <input
          type="checkbox"
          checked={ticked}
          onChange={() => useForm.setState({ trust: ticked ? undefined : { folder, text: setup.text } })}
        />
        Trust this command and run it
        {!ticked && <span className="muted">Otherwise it starts without.</span>}
      </label>
    </div>
  );
}
