import { selectTerminal } from "./focus";
import { usePage, watch } from "./store";

const key = "selected";

/** Opens on the tab that was selected last. Storage may be missing, and then the first tab will do. */
export function rememberSelection(): void {
  let restored = false;
  watch(
    (state) => state.link.state === "live" && state.selected,
    (selected) => {
      if (selected === false) return;
      try {
        const last = restored ? null : localStorage.getItem(key);
        restored = true;
        if (last !== null && last !== selected && usePage.getState().terminals.has(last)) selectTerminal(last);
        else if (selected !== null) localStorage.setItem(key, selected);
      } catch {
        restored = true;
      }
    },
  );
}
