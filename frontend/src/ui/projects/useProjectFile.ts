import { useEffect, useState } from "react";
import type { Commands } from "../../api/wire";
import { usePage } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";

/** A checkout's berth.toml. It is read again when trust or the checkout changes, and on a return to the window. */
export function useProjectFile(root: string): Commands | undefined {
  const changes = usePage(({ topics }) => {
    const status = Object.values(topics.git ?? {}).find((git) => git.root === root);
    return `${topics.projects?.revision} ${JSON.stringify(status)}`;
  });
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const returned = () => setReturns((count) => count + 1);
    window.addEventListener("focus", returned);
    return () => window.removeEventListener("focus", returned);
  }, []);
  return useAnswer("project.file", { folder: root }, `${changes} ${returns}`).data;
}
