// What is typed into comments, on its way to the host. Each edit is sent at once, in order, and again
// until the host has it. Meanwhile it lies over what the host lists, and outlasts the page.
import { useMemo } from "react";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { ApiError, host, isOutage, messageOf } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { AddCommentRequest, Comment } from "../../api/wire";
import { isAway, onReached } from "../../state/machines";
import { usePage } from "../../state/store";
import { toast, uniqueKey } from "../kit";

/** A comment, with a name that is the same before and after the host has given it an id. */
export type Remark = Comment & { name: string; problem?: string };

interface Edit {
  /** The host's, or "" until it has answered `begun`. */
  id: string;
  begun?: AddCommentRequest & { code: string };
  text: string;
  resolved?: boolean;
  /** The `tick` at which the host had all of it. */
  savedAt?: number;
  /** Why the host refused it. */
  problem?: string;
}

type Edits = Record<string, Edit>;

const keptSaved = 200;
const retryMs = 1000;

const isUnsaved = ([, edit]: [string, Edit]) => edit.savedAt === undefined;

const useEdits = create<Edits>()(
  persist(() => ({}), {
    name: "unsaved-comments",
    storage: createJSONStorage(() => localStorage),
    partialize: (edits: Edits) =>
      Object.fromEntries(Object.entries(edits).filter((entry) => isUnsaved(entry) && !entry[1].problem)),
  }),
);

let ticks = 0;

/** Orders saves and the asking for lists. */
export function tick(): number {
  return ++ticks;
}

const isAhead = ({ savedAt = Infinity }: Edit, askedAt: number) => savedAt > askedAt;

/** A checkout's comments as the person has left them: those listed at the tick `askedAt`, with the edits since. */
function withEdits(listed: Comment[], askedAt: number, folder: string, edits: Edits): Remark[] {
  const byId = new Map(Object.entries(edits).map(([name, edit]) => [edit.id || name, { name, ...edit }]));
  const remarks = listed.flatMap((comment): Remark[] => {
    const edit = byId.get(comment.id);
    byId.delete(comment.id);
    if (!edit || !isAhead(edit, askedAt)) return [{ ...comment, name: edit?.name ?? comment.id }];
    return edit.resolved ? [] : [{ ...comment, name: edit.name, text: edit.text, sent: false, problem: edit.problem }];
  });
  for (const edit of byId.values()) {
    const { name, id, text, problem, begun } = edit;
    if (begun?.folder !== folder || edit.resolved || !isAhead(edit, askedAt)) continue;
    const { path, line, code, removed = false } = begun;
    remarks.push({ name, id, text, problem, path, line, code, removed, outdated: false, sent: false });
  }
  return remarks;
}

/** All of the edits that matters outside a comment's own box. Its text does only by being blank or not. */
function outlineOf(edits: Edits, askedAt: number): string {
  const ahead = Object.entries(edits).filter(([, edit]) => isAhead(edit, askedAt));
  return JSON.stringify(
    ahead.map(([name, { id, text, resolved, problem }]) => [name, id, !text.trim(), resolved, problem]).sort(),
  );
}

/** `withEdits`, which stays the same while a comment is typed on, so that no key redraws a review. `useText` has the text. */
export function useRemarks(listed: Comment[], askedAt: number, folder: string): Remark[] {
  const outline = useEdits((edits) => outlineOf(edits, askedAt));
  // eslint-disable-next-line react-hooks/exhaustive-deps -- the outline stands for the edits
  return useMemo(() => withEdits(listed, askedAt, folder, useEdits.getState()), [listed, askedAt, folder, outline]);
}

export function useText({ name, text }: Remark, askedAt: number): string {
  return useEdits(({ [name]: edit }) => (edit && isAhead(edit, askedAt) ? edit.text : text));
}

function put(name: string, edit: Edit): void {
  const others = Object.entries(useEdits.getState()).filter(([other]) => other !== name);
  const saved = others.filter((entry) => !isUnsaved(entry)).sort(([, a], [, b]) => b.savedAt! - a.savedAt!);
  const kept = [...others.filter(isUnsaved), ...saved.slice(0, keptSaved)];
  useEdits.setState(Object.fromEntries([...kept, [name, edit]]), true);
}

let editedAt = -Infinity;

export function msSinceEdit(): number {
  return performance.now() - editedAt;
}

function change({ name, id, text }: Pick<Remark, "name" | "id" | "text">, part: Partial<Edit>): void {
  editedAt = performance.now();
  const before = useEdits.getState()[name];
  put(name, { ...before, id: before?.id || id, text, ...part, savedAt: undefined, problem: undefined });
  saveAll();
}

/** Returns the new comment's name. */
export function beginComment(begun: AddCommentRequest & { code: string }): string {
  const name = uniqueKey();
  change({ name, id: "", text: "" }, { begun });
  return name;
}

export function writeComment(remark: Remark, text: string): void {
  change(remark, { text });
}

export function resolveComment(remark: Remark): void {
  change(remark, { resolved: true });
}

/** Each machine's edits go in an order of their own, so that none waits for another's. */
interface Lane {
  saving?: Promise<boolean>;
  writing?: Promise<unknown>;
  retry?: ReturnType<typeof setTimeout>;
}

const lanes = new Map<string, Lane>();
const machineFor = ({ id, begun }: Edit) => machineOf(id || begun?.folder);
const pending = () => Object.entries(useEdits.getState()).filter((entry) => isUnsaved(entry) && !entry[1].problem);

function saveAll(): void {
  for (const machine of new Set(pending().map(([, edit]) => machineFor(edit)))) void saveEdits(machine);
}

/** Resolves once a machine's host has answered every edit, or with false if it is away. */
export function saveEdits(machine: string): Promise<boolean> {
  const lane = lanes.get(machine) ?? {};
  const next = () => pending().find(([, edit]) => machineFor(edit) === machine);
  const saveEach = async () => {
    try {
      for (let entry = next(); entry; entry = next()) await (lane.writing = save(...entry));
      lanes.delete(machine);
      return true;
    } catch {
      if (usePage.getState().link.state === "live") lane.retry = setTimeout(() => void saveEdits(machine), retryMs);
      return false;
    } finally {
      lane.saving = undefined;
    }
  };
  clearTimeout(lane.retry);
  if (lane.saving) return lane.saving;
  if (!next()) return Promise.resolve(true);
  if (isAway(machine)) return Promise.resolve(false);
  lanes.set(machine, lane);
  return (lane.saving = saveEach());
}

/** Resolves when the edit under way is answered. A list may have a new comment before its id is known here. */
export async function editAnswered(machine: string): Promise<void> {
  await Promise.allSettled([lanes.get(machine)?.writing]);
}

async function save(name: string, edit: Edit): Promise<void> {
  const { id, begun, text, resolved } = edit;
  const now = () => useEdits.getState()[name] ?? edit;
  try {
    if (id === "" && begun) {
      const { folder, state, path, line, removed } = begun;
      // The text follows by itself, since a repeated request is answered with what the first one made.
      const added = await host.call("comment.add", { folder, state, path, line, removed, key: name });
      return put(name, { ...now(), id: added.id });
    }
    if (resolved) await host.call("comment.resolve", { ids: [id] });
    else await host.call("comment.change", { id, text });
    if (now() === edit) put(name, { ...edit, savedAt: tick() });
  } catch (error) {
    if (isOutage(error)) throw error;
    if (id !== "" && (resolved || (error instanceof ApiError && error.code === "not_found"))) {
      toast(`The comment was not changed: ${messageOf(error)}`, { tone: "error" });
      put(name, { ...now(), savedAt: 0 });
    } else if (now().resolved) put(name, id === "" ? { ...now(), savedAt: 0 } : now());
    else put(name, { ...now(), problem: messageOf(error) });
  }
}

onReached(saveAll);
