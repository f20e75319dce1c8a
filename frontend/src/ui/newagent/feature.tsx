import type { Terminal } from "../../api/wire";
import type { Feature } from "../features";
import { openDialog } from "../kit";
import { projectOf } from "./FolderField";
import "./newagent.css";
import { NewAgentDialog } from "./NewAgentDialog";
import { useForm } from "./start";

function newAgent(beside: Terminal | undefined): void {
  // A prompt that was left unfinished keeps the project that it was written for.
  if (beside && useForm.getState().prompt === "") useForm.setState({ folder: projectOf(beside), base: "", error: "" });
  openDialog(<NewAgentDialog />);
}

export default {
  commands: [{ id: "agent.new", title: "New agent…", menu: "File", key: "Mod+N", run: newAgent }],
} satisfies Feature;
