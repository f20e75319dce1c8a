import { useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { machineOf } from "../../api/machines";
import type { ChangesRequest } from "../../api/wire";
import { useAway } from "../../state/machines";
import { usePage } from "../../state/store";
import { usePaced } from "../../state/usePaced";
import { terminalsOfCheckout } from "./checkout";
import { msSinceEdit } from "./edits";
import { Loader, type Loaded } from "./loader";

const typingMs = 1000;

/** Loads a review, and again whenever the checkout may have changed. Without a request it loads nothing. */
export function useLoaded(folder: string, request: ChangesRequest | undefined): [Loaded, Loader] {
  const asked = JSON.stringify(request ?? {});
  const loader = useMemo(() => new Loader(JSON.parse(asked) as ChangesRequest), [asked]);
  const away = useAway(folder);
  const able = usePage((state) => state.link.state === "live") && !away && !!request;
  // The stamp lags while many agents are busy, and the end of a turn is when a review begins.
  const files = usePage((state) =>
    terminalsOfCheckout(folder, state)
      .map(({ id, state: doing }) => `${state.topics.git?.[id]?.stamp} ${doing}`)
      .join(),
  );
  const paced = usePaced(files);

  useEffect(() => {
    if (!able) return;
    const refresh = () => void loader.refresh();
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [loader, able, paced]);

  // Each key in a comment changes the topic, and is no reason to look at the files.
  useEffect(() => {
    if (!able) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = usePage.subscribe(({ topics }, before) => {
      if (topics.reviews === before.topics.reviews) return;
      clearTimeout(timer);
      timer = setTimeout(() => void loader.refresh(), Math.max(0, typingMs - msSinceEdit()));
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [loader, able]);

  const loaded = useStore(loader.store);
  return [away && !loaded.changes ? { ...loaded, error: `${machineOf(folder)} is unreachable.` } : loaded, loader];
}
