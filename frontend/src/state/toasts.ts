import { create } from "zustand";
import { messageOf } from "../api/link";

export interface ToastOptions {
  tone?: "info" | "error";
  action?: { label: string; run: () => void };
  ms?: number;
  /** A toast replaces the one with the same key, which is by default its text. */
  key?: string;
}

export interface Toast extends ToastOptions {
  key: string;
  text: string;
}

const maxToasts = 4;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

/** Says something briefly, and returns what takes it away. */
export function toast(text: string, options: ToastOptions = {}): () => void {
  const added = { key: text, ...options, text };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((old) => old.key !== added.key), added].slice(-maxToasts),
  }));
  const remove = () => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((old) => old !== added) }));
  setTimeout(remove, options.ms ?? (options.tone === "error" ? 10_000 : 4000));
  return remove;
}

export function dismissToast(key: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((old) => old.key !== key) }));
}

/** Tells the person that something failed: `host.call(…).catch(toastError)`. */
export function toastError(error: unknown): void {
  toast(messageOf(error), { tone: "error" });
}
