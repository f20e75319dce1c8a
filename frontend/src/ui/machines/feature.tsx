import "./machines.css";
import { Server } from "lucide-react";
import { openShell } from "../../commands/tabs";
import { togglePanel } from "../../state/focus";
import { usePage } from "../../state/store";
import type { Feature } from "../features";
import { openDialog } from "../kit";
import { AddDialog } from "./AddDialog";
import { Machines } from "./Machines";
import { needsPerson } from "./words";

export default {
  commands: [
    {
      id: "machine.add",
      title: "Add a machine…",
      menu: "File",
      group: "machines",
      run: () => openDialog(<AddDialog />),
    },
    { id: "machines.toggle", title: "Machines", menu: "File", group: "machines", run: () => togglePanel("machines") },
    {
      id: "tab.new_here",
      title: "New terminal on this machine",
      enabled: () => !!usePage.getState().topics.machines?.length,
      run: () => openShell([]),
    },
  ],
  panels: [
    {
      id: "machines",
      title: "Machines",
      icon: Server,
      component: Machines,
      command: "machines.toggle",
      order: 80,
      useOffered: () => usePage(({ topics }) => !!topics.machines?.length),
      useBadge: () => usePage(({ topics }) => topics.machines?.filter(needsPerson).length ?? 0),
    },
  ],
} satisfies Feature;
