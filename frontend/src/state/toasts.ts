import { create } from "zustand";
import { messageOf } from "../api/call";

export interface ToastOptions {
  tone?: "info" | "error";
  action?: { label: string; run: () => void };
  ms?: number;
}

export interface Toast extends ToastOptions {
  id: number;
  text: string;
}

const maxToasts = 4;
let lastId = 0;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

/** Says something briefly, and returns what takes it away. The same words are never shown twice at once. */
export function toast(text: string, options: ToastOptions = {}): () => void {
  const id = ++lastId;
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((old) => old.text !== text), { ...options, id, text }].slice(-maxToasts),
  }));
  setTimeout(() => dismissToast(id), options.ms ?? (options.tone === "error" ? 10_000 : 4000));
  return () => dismissToast(id);
}

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((old) => old.id !== id) }));
}

/** Tells the person that something failed: `call(…).catch(toastError)`. */
export function toastError(error: unknown): void {
  toast(messageOf(error), { tone: "error" });
}
