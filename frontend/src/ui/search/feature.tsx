import type { Feature } from "../features";
import { openSearch } from "./Search";

export default {
  commands: [
    {
      id: "search.all",
      title: "Search all terminals…",
      menu: "Edit",
      group: "find",
      key: { mac: "Cmd+Shift+F", other: "Ctrl+Shift+S" },
      run: openSearch,
    },
  ],
} satisfies Feature;
