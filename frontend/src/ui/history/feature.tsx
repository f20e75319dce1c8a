import { toggleScreen } from "../../state/focus";
import type { Feature } from "../features";
import { History } from "./History";

export default {
  commands: [
    {
      id: "history.toggle",
      title: "History of closed terminals",
      menu: "View",
      group: "panels",
      key: { mac: "Cmd+Shift+H", other: "Ctrl+Shift+H" },
      run: () => toggleScreen("history"),
    },
  ],
  screens: [{ id: "history", title: "History", component: History }],
} satisfies Feature;
