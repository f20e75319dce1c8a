import "./queue.css";

import { ListOrdered } from "lucide-react";
import type { Terminal } from "../../api/wire";
import { onTerminal, runCommand } from "../../commands/table";
import { closePanel, followFocusTo, openPanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { Banner, Button } from "../kit";
import { continueQueue, obstacles, Paused } from "./Paused";
import { composerField, Queue } from "./Queue";

function Count({ terminal: { queued, queue_paused } }: { terminal: Terminal }) {
  if (!queued) return null;
  return (
    <span className={`queue-count ${queue_paused ? "state-waiting" : ""}`}>
      <ListOrdered size={12} aria-hidden />
      {queued} {queue_paused ? "paused" : "queued"}
    </span>
  );
}

function PausedBar({ terminal }: { terminal: Terminal }) {
  const inPanel = usePage(({ panel, selected }) => panel === "queue" && selected === terminal.id);
  // An agent that has gone has a bar of its own, which offers to bring it back.
  if (inPanel || terminal.obstacle === "no_agent" || terminal.status !== "running" || terminal.resumable) return null;
  if (terminal.obstacle === "no_rule") return <Banner tone="warning">A prompt is queued. {obstacles.no_rule}</Banner>;
  return (
    <Paused terminal={terminal}>
      <Button onClick={() => runCommand("queue.open", terminal)}>Show</Button>
    </Paused>
  );
}

function toggle({ id }: Terminal): void {
  const field = composerField();
  const inPanel = field?.closest(".panel")?.contains(document.activeElement);
  if (inPanel && usePage.getState().selected === id) return closePanel();
  followFocusTo(id);
  openPanel("queue", field);
}

export default {
  commands: [
    {
      id: "queue.open",
      title: "Queue a prompt…",
      menu: "Agents",
      group: "queue",
      key: { mac: "Cmd+U", other: "Ctrl+Shift+X" },
      onTab: true,
      ...onTerminal(toggle),
    },
    {
      id: "queue.continue",
      title: "Continue the queue",
      menu: "Agents",
      group: "queue",
      ...onTerminal(continueQueue, (terminal) => !!terminal.queue_paused),
    },
  ],
  panels: [{ id: "queue", title: "Queue", component: Queue }],
  tabDetail: Count,
  paneBanner: PausedBar,
} satisfies Feature;
