import { Inbox as InboxIcon } from "lucide-react";
import { togglePanel } from "../../state/focus";
import { useTopic } from "../../state/store";
import type { Feature } from "../features";
import { Inbox } from "./Inbox";

function useBadge(): number {
  return useTopic("approvals")?.length ?? 0;
}

export default {
  commands: [
    {
      id: "inbox.toggle",
      title: "Approvals",
      menu: "Agents",
      group: "panels",
      key: "Mod+I",
      run: () => togglePanel("inbox"),
    },
  ],
  panels: [
    {
      id: "inbox",
      title: "Approvals",
      icon: InboxIcon,
      component: Inbox,
      command: "inbox.toggle",
      useBadge,
      order: 20,
    },
  ],
} satisfies Feature;
