// Which of a checkout's changes a review shows.
import { Check } from "lucide-react";
import type { Changes, ChangesRequest, Turn } from "../../api/wire";
import { counted, formatMoment } from "../kit";
import { pick, type Choice } from "../palette/Palette";
import { turnsIn } from "./checkout";
import { titleOf } from "./words";

const titles = {
  all: "All changes",
  uncommitted: "Uncommitted",
  unreviewed: "Since you last reviewed",
  last: "Last turn",
};

export type Scope = keyof typeof titles | { turn: string; title: string };

export function scopeOf(turn: Turn): Scope {
  return { turn: turn.id, title: titleOf(turn) };
}

export function scopeTitle(scope: Scope): string {
  return typeof scope === "string" ? titles[scope] : scope.title;
}

/** `worker` is the terminal whose turn is the last. Without one there is no last turn to ask for. */
export function requestFor(folder: string, scope: Scope, worker: string | undefined): ChangesRequest | undefined {
  if (typeof scope !== "string") return { folder, turn: scope.turn };
  if (scope === "last") return worker === undefined ? undefined : { terminal: worker, turn: "last" };
  return { folder, uncommitted: scope === "uncommitted", unreviewed: scope === "unreviewed" };
}

function factsOf({ checkpoint, ended_at, began_at }: Turn): string {
  const files = checkpoint.missing ? "no checkpoint" : ended_at ? counted(checkpoint.total, "file") : "running";
  return [files, checkpoint.undone_by && "undone", formatMoment(ended_at ?? began_at)].filter(Boolean).join(" · ");
}

export async function pickScope(
  folder: string,
  now: Scope,
  changes: Changes | undefined,
  picked: (scope: Scope) => void,
): Promise<void> {
  const turns = await turnsIn(folder);
  const idOf = (scope: Scope) => (typeof scope === "string" ? scope : `turn ${scope.turn}`);
  const choice = (scope: Scope, detail: string): Choice => ({
    id: idOf(scope),
    label: scopeTitle(scope),
    detail,
    icon: idOf(scope) === idOf(now) && <Check size={14} role="img" aria-label="shown" />,
    choose: () => picked(scope),
  });
  pick("Which changes? Type to find a turn by its prompt", [
    choice("all", "against the base"),
    choice("uncommitted", "since the last commit"),
    choice("unreviewed", changes?.reviewed_at ? formatMoment(changes.reviewed_at) : ""),
    ...(turns.length > 0 ? [choice("last", "follows the agent")] : []),
    ...turns.map((turn) => choice(scopeOf(turn), factsOf(turn))),
  ]);
}
