import { Inbox as InboxIcon } from "lucide-react";
import { togglePanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { Inbox } from "./Inbox";
import { waiters } from "./Waiter";

function useBadge(): number {
  return usePage((state) => (state.topics.approvals?.length ?? 0) + waiters(state).length);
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
} satisfies Feature;
