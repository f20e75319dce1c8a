import { LifeBuoy } from "lucide-react";
import { togglePanel } from "../../state/focus";
import type { Feature } from "../features";
import { exportDiagnostics } from "./export";
import { Recovery } from "./Recovery";

export default {
  commands: [
    { id: "recovery.toggle", title: "Recovery", menu: "View", group: "panels", run: () => togglePanel("recovery") },
    { id: "diagnostics.export", title: "Export diagnostics…", menu: "Help", run: exportDiagnostics },
  ],
  panels: [
    { id: "recovery", title: "Recovery", icon: LifeBuoy, component: Recovery, command: "recovery.toggle", order: 80 },
  ],
} satisfies Feature;
