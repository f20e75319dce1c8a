import { host } from "../api/link";
import { desktop } from "../api/desktop";
import { themeColors } from "../terminal/look";
import { usePage, watch } from "./store";

/** Keeps the page, the native window and the host's replies to colour queries in one theme. */
export function followTheme(): void {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const chosen = usePage.getState().topics.settings?.appearance.theme ?? "system";
    const theme = chosen !== "system" ? chosen : systemDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme;
    usePage.setState({ theme });
  };
  systemDark.addEventListener("change", apply);
  watch((state) => state.topics.settings?.appearance.theme, apply);

  watch(
    (state) => state.link.state === "live" && state.theme,
    (theme) => {
      if (!theme) return;
      desktop?.setTheme(theme);
      host.call("colors.set", themeColors()).catch(() => {
        // The host went away, and the next one is told when the link is live again.
      });
    },
  );
}
