import { ScrollText } from "lucide-react";
import { toggleScreen } from "../../state/focus";
import { useTopic } from "../../state/store";
import type { Feature } from "../features";
import { Activity } from "./Activity";

function useBadge(): number {
  return useTopic("turns")?.unseen ?? 0;
}

export default {
  commands: [
    {
      id: "activity.toggle",
      title: "Activity",
      menu: "View",
      group: "panels",
      key: { mac: "Cmd+Shift+A", other: "Ctrl+Shift+K" },
      run: () => toggleScreen("activity"),
    },
  ],
  screens: [
    {
      id: "activity",
      title: "Activity",
      icon: ScrollText,
      component: Activity,
      command: "activity.toggle",
      useBadge,
      calm: true,
      order: 20,
    },
  ],
} satisfies Feature;
