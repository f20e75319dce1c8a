import { LayoutGrid } from "lucide-react";
import { toggleScreen } from "../../state/focus";
import type { Feature } from "../features";
import { Overview } from "./Overview";

export default {
  commands: [
    {
      id: "overview.toggle",
      title: "Overview",
      menu: "View",
      group: "panels",
      key: "Mod+O",
      run: () => toggleScreen("overview"),
    },
  ],
  screens: [
    { id: "overview", title: "Overview", icon: LayoutGrid, component: Overview, command: "overview.toggle", order: 10 },
  ],
} satisfies Feature;
