// A feature is a folder beside this file whose feature.tsx exports a Feature by default.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Terminal } from "../api/wire";
import { addCommands, type Command } from "../commands/table";

/** A button at the foot of the sidebar, and what it opens. */
export interface Place {
  id: string;
  title: string;
  /** Without one it has no button, and only commands open it. */
  icon?: LucideIcon;
  component: ComponentType;
  /** The command that toggles it, whose shortcut the button shows. */
  command?: string;
  /** A hook that gives the count on the button. */
  useBadge?: () => number;
  /** A hook that says whether it has its button now. */
  useOffered?: () => boolean;
  /** The count is news, and no call for the person. */
  calm?: boolean;
  /** Lower comes first. */
  order?: number;
}

export interface Feature {
  commands?: Command[];
  /** Beside the terminals, one at a time. Each draws itself in a `Panel`. */
  panels?: Place[];
  /** In place of the terminals. */
  screens?: Place[];
  /** In place of the terminals while there are none. */
  welcome?: ComponentType;
  /** On the second line of every tab. */
  tabDetail?: ComponentType<{ terminal: Terminal }>;
  /** Above one terminal, while it is on screen. */
  paneBanner?: ComponentType<{ terminal: Terminal }>;
  /** Above all terminals. It is always mounted, and draws nothing when it has nothing to say. */
  banner?: ComponentType;
}

/** Filled once, before the first render. */
export const features: Feature[] = [];

export function addFeature(feature: Feature): void {
  features.push(feature);
  addCommands(feature.commands ?? []);
}

export function places(kind: "panels" | "screens"): Place[] {
  return features.flatMap((feature) => feature[kind] ?? []).sort((a, b) => (a.order ?? 50) - (b.order ?? 50));
}
