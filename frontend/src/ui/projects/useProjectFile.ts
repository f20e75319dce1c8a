import { useEffect, useState } from "react";
import type { Commands } from "../../api/wire";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { statusAt } from "../../state/worktrees";

/** A checkout's berth.toml. It is read again when trust or the checkout changes, and on a return to the window. */
export function useProjectFile(root: string): Commands | undefined {
  const revision = usePage(({ topics }) => topics.projects?.revision);
  const status = usePage((state) => statusAt(state, root));
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const returned = () => setReturns((count) => count + 1);
    window.addEventListener("focus", returned);
    return () => window.removeEventListener("focus", returned);
  }, []);
  return useAnswer("project.file", { folder: root }, JSON.stringify([revision, status, returns])).data;
}
