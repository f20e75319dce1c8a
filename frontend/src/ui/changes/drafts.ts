// The comments that have not been sent, by terminal. They outlast a reload of the page, and go with the row.
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { usePage, watch } from "../../state/store";
import type { Comment } from "./comments";

const useDrafts = create<Record<string, Comment[]>>()(
  persist(() => ({}), { name: "berth-review", storage: createJSONStorage(() => sessionStorage) }),
);

const none: Comment[] = [];

export function commentsOf(terminal: string): Comment[] {
  return useDrafts.getState()[terminal] ?? none;
}

export function useComments(terminal: string): Comment[] {
  return useDrafts((drafts) => drafts[terminal] ?? none);
}

function change(terminal: string, how: (comments: Comment[]) => Comment[]): void {
  useDrafts.setState((drafts) => ({ [terminal]: how(drafts[terminal] ?? none) }));
}

export function addComment(terminal: string, place: Omit<Comment, "id" | "text">): void {
  change(terminal, (all) => [...all, { ...place, id: Math.max(0, ...all.map(({ id }) => id)) + 1, text: "" }]);
}

export function editComment(terminal: string, id: number, edit: Partial<Comment>): void {
  change(terminal, (all) => all.map((comment) => (comment.id === id ? { ...comment, ...edit } : comment)));
}

export function dropComments(terminal: string, dropped: Comment[]): void {
  change(terminal, (all) => all.filter((comment) => !dropped.some(({ id }) => id === comment.id)));
}

watch(
  (state) => (state.link.state === "live" && state.topics.settings ? state.terminals.size : null),
  (size) => {
    if (size === null) return;
    const kept = Object.entries(useDrafts.getState()).filter(([id]) => usePage.getState().terminals.has(id));
    useDrafts.setState(Object.fromEntries(kept), true);
  },
);
