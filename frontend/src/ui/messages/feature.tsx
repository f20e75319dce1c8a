import { MessagesSquare } from "lucide-react";
import { togglePanel } from "../../state/focus";
import type { Feature } from "../features";
import { delegateTo } from "./Composer";
import { Messages } from "./Messages";

export default {
  commands: [
    {
      id: "messages.toggle",
      title: "Messages",
      menu: "Agents",
      group: "panels",
      key: { mac: "Cmd+Shift+M", other: "Ctrl+Shift+M" },
      run: () => togglePanel("messages"),
    },
    {
      id: "messages.delegate",
      title: "Delegate work…",
      menu: "Agents",
      onTab: true,
      enabled: (terminal) => terminal !== undefined,
      run: (terminal) => terminal && delegateTo(terminal.id),
    },
  ],
  panels: [
    {
      id: "messages",
      title: "Messages",
      icon: MessagesSquare,
      component: Messages,
      command: "messages.toggle",
      order: 30,
    },
  ],
} satisfies Feature;
