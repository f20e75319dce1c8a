import { Settings } from "lucide-react";
import { toggleScreen } from "../../state/focus";
import type { Feature } from "../features";
import "./settings.css";
import { editFile, SettingsScreen } from "./SettingsScreen";

export default {
  commands: [
    {
      id: "settings.open",
      title: "Settings",
      menu: "File",
      group: "settings",
      key: { mac: "Cmd+,", other: "Ctrl+," },
      run: () => toggleScreen("settings"),
    },
    { id: "settings.edit", title: "Edit config.toml", menu: "File", group: "settings", run: editFile },
  ],
  screens: [
    {
      id: "settings",
      title: "Settings",
      icon: Settings,
      component: SettingsScreen,
      command: "settings.open",
      order: 90,
    },
  ],
} satisfies Feature;
