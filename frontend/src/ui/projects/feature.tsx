import { host } from "../../api/link";
import type { Terminal } from "../../api/wire";
import { onTerminal, type Command } from "../../commands/table";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { openDialog, toastError } from "../kit";
import { checkAndTell, runSetup, startRun, stopRun } from "./actions";
import { ProjectBar } from "./bars";
import { runningIn } from "./duties";
import { RunDialog } from "./RunDialog";
import { TrustDialog } from "./TrustDialog";

const rootOf = ({ id, duty }: Terminal) => duty?.root ?? usePage.getState().topics.git?.[id]?.root ?? "";

function inCheckout(id: string, title: string, run: (root: string) => unknown): Command {
  const acts = onTerminal(
    (terminal) => run(rootOf(terminal)),
    (terminal) => rootOf(terminal) !== "",
  );
  return { id, title, menu: "Agents", group: "project", ...acts };
}

async function chooseRun(root: string): Promise<void> {
  const file = await host.call("project.file", { folder: root });
  const commands = file.commands.filter(({ role }) => role === "run");
  const start = (name: string) => void startRun(root, name).catch(toastError);
  if (commands.length > 1) openDialog(<RunDialog commands={commands} start={start} />);
  else if (commands[0]?.name) start(commands[0].name);
  else if (file.problem || file.commands.length === 0) openDialog(<TrustDialog folder={root} />);
  else throw new Error("berth.toml has no run command. Name one below a line that says [run].");
}

export default {
  commands: [
    inCheckout("project.run", "Run a project command…", chooseRun),
    {
      ...inCheckout("project.stop", "Stop the run commands", (root) =>
        Promise.all(runningIn(usePage.getState(), root).map((name) => stopRun(root, name))),
      ),
      enabled: (terminal) => !!terminal && runningIn(usePage.getState(), rootOf(terminal)).length > 0,
    },
    inCheckout("project.setup", "Run setup", runSetup),
    inCheckout("project.check", "Run the check", checkAndTell),
    inCheckout("project.trust", "Review project commands…", (root) => openDialog(<TrustDialog folder={root} />)),
  ],
  paneBanner: ProjectBar,
} satisfies Feature;
