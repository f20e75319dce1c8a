import { Inbox as InboxIcon } from "lucide-react";
import type { Terminal } from "../../api/wire";
import { openPanel, togglePanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { Banner, Button } from "../kit";
import { Inbox } from "./Inbox";
import { waiters } from "./Waiter";

function useBadge(): number {
  return usePage((state) => (state.topics.approvals?.length ?? 0) + waiters(state).length);
}

function MemoryBar({ terminal }: { terminal: Terminal }) {
  if (!terminal.over_memory) return null;
  return (
    <Banner tone="warning" actions={<Button onClick={() => openPanel("inbox")}>Continue or end…</Button>}>
      Berth has paused it, as it holds too much memory.
    </Banner>
  );
}

export default {
  commands: [
    {
      id: "inbox.toggle",
      title: "Inbox",
      menu: "Agents",
      group: "panels",
      key: "Mod+I",
      run: () => togglePanel("inbox"),
    },
  ],
  panels: [
    {
      id: "inbox",
      title: "Inbox",
      icon: InboxIcon,
      component: Inbox,
      command: "inbox.toggle",
      useBadge,
      order: 20,
    },
  ],
  paneBanner: MemoryBar,
} satisfies Feature;
