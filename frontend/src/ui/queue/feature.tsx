import "./queue.css";

import { ListOrdered } from "lucide-react";
import type { Terminal } from "../../api/wire";
import { onTerminal, runCommand } from "../../commands/table";
import { closePanel, followFocusTo, openPanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { Button } from "../kit";
import { continueQueue, Paused } from "./Paused";
import { Queue } from "./Queue";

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
  if (inPanel || terminal.status !== "running" || terminal.resumable) return null;
  return (
    <Paused terminal={terminal}>
      <Button onClick={() => runCommand("queue.open", terminal)}>Show</Button>
    </Paused>
  );
}

function toggle({ id }: Terminal): void {
  const { panel, selected } = usePage.getState();
  if (panel === "queue" && selected === id) return closePanel();
  followFocusTo(id);
  openPanel("queue");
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
