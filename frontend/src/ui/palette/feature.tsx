import type { Terminal } from "../../api/wire";
import { placeBeside } from "../../commands/splits";
import { onTerminal } from "../../commands/table";
import { listTerminals } from "../../state/store";
import type { Feature } from "../features";
import { openPalette, pickTerminal } from "./Palette";

const others = (terminal: Terminal) => listTerminals().filter(({ id }) => id !== terminal.id);

export default {
  commands: [
    { id: "palette.open", title: "Commands and terminals…", menu: "View", group: "go", key: "Mod+P", run: openPalette },
    {
      id: "split.move",
      title: "Move beside…",
      menu: "Terminal",
      group: "split",
      onTab: true,
      ...onTerminal(
        (moved) =>
          pickTerminal("Move beside which terminal?", others(moved), (to) => placeBeside(moved.id, to, "right")),
        (moved) => others(moved).length > 0,
      ),
    },
  ],
} satisfies Feature;
