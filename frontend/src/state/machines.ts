// What the page knows of each machine: whether it can be asked now, its home, its settings and its addresses.
import { useShallow } from "zustand/react/shallow";
import { host } from "../api/link";
import { machineOf, onMachine } from "../api/machines";
import { openURL } from "../api/system";
import type { GitWork, Settings } from "../api/wire";
import { awayOf } from "./standing";
import { usePage, type PageState } from "./store";

/** The names of those whose hosts answer, with "" for this one. */
export function reachable({ link, topics }: PageState = usePage.getState()): string[] {
  if (link.state !== "live") return [];
  return ["", ...(topics.machines ?? []).filter((machine) => !awayOf(machine)).map(({ name }) => name)];
}

/** Whether a machine that is known can't be asked now. */
export function isAway(machine: string, { topics }: PageState = usePage.getState()): boolean {
  return !!topics.machines?.some((known) => known.name === machine && awayOf(known));
}

/** `isAway`, of the machine that an id or a folder is on. */
export function useAway(ref: string): boolean {
  return usePage((state) => isAway(machineOf(ref), state));
}

export function useMachineNames(): string[] {
  return usePage(useShallow(({ topics }) => topics.machines?.map(({ name }) => name) ?? []));
}

/** The slow work of git on the machines that can say when it ends. */
export function useGitWork(): GitWork[] {
  return usePage(
    useShallow((state) => state.topics["git.work"]?.filter(({ project }) => !isAway(machineOf(project), state)) ?? []),
  );
}

/** Calls back each time that a machine's host begins to answer. */
export function onReached(reached: (machine: string) => void): void {
  let before: string[] = [];
  usePage.subscribe((state, last) => {
    if (state.link === last.link && state.topics.machines === last.topics.machines) return;
    const known = before;
    before = reachable(state);
    before.filter((machine) => !known.includes(machine)).forEach(reached);
  });
}

/** Without them, paths are only longer. */
export function learnHomes(): void {
  onReached((machine) => {
    host.call("project.show", { folder: onMachine(machine, "~") }).then(
      ({ folder }) =>
        usePage.setState(({ homes, topics }) => {
          const kept = [...homes].filter(([name]) => !name || topics.machines?.some((known) => known.name === name));
          return { homes: new Map(kept).set(machine, folder) };
        }),
      () => undefined,
    );
  });
}

/** The settings of the machine that an id or a folder is on. */
export function settingsAt({ topicsOn }: PageState, ref: string | undefined): Settings | undefined {
  return topicsOn.get(machineOf(ref))?.settings;
}

const loopback = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Opens an address as a machine means it: a port on its own loopback is forwarded first. */
export async function openURLOn(machine: string, address: string): Promise<void> {
  if (!machine || !/^https?:\/\//i.test(address)) return openURL(address);
  const url = new URL(address);
  if (!loopback.test(url.hostname)) return openURL(address);
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const forward = await host.call("machine.forward", { name: machine, port });
  // "localhost" could be another program's, on the same port of IPv6.
  url.host = forward.address;
  await openURL(url.href);
}
