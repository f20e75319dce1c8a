import { Columns3 } from "lucide-react";
import { inStacks, ranked, type Stack } from "../../layout/groups";
import { firstTerminal, terminalsOf } from "../../layout/layout";
import { usePage } from "../../state/store";
import { attemptsOf } from "../../state/worktrees";
import { compare, useCompared } from "../attempts/compared";
import { TabRow } from "./TabRow";

interface TabStackProps {
  stack: Stack;
  shown: Set<string>;
  /** What the filter lets through, best first. */
  matches: string[] | null;
}

/** A tab, or the tabs of a worktree: the first row speaks for the worktree, and the others stand under it. */
export function TabStack({ stack, shown, matches }: TabStackProps) {
  const { worktree, folded, tabs } = stack;
  const lead = firstTerminal(tabs[0]!.root);
  // A row that a filter or a collapsed project shows by itself has to name its own branch.
  const whole = !matches && shown.has(lead) && worktree !== "";
  const others = inStacks([{ ...stack, tabs: tabs.slice(1) }]).join(" ");
  return ranked(tabs, matches ?? [], ({ root }) => terminalsOf(root)).map((tab) => {
    const { root, color } = tab;
    const ids = ranked(terminalsOf(root), matches ?? [], (id) => [id]).filter((id) => shown.has(id));
    if (ids.length === 0) return null;
    const classes = ["tab", !("terminal" in root) && "tab-split", whole && tab !== tabs[0] && "tab-inner"];
    return (
      <li key={firstTerminal(root)} className={classes.filter(Boolean).join(" ")} data-color={color}>
        {ids.map((id) =>
          whole && id === lead ? (
            <TabRow key={id} id={id} worktree={worktree} others={others} folded={folded} />
          ) : (
            <TabRow key={id} id={id} worktree={worktree} inner={whole} />
          ),
        )}
      </li>
    );
  });
}

/** Stands above the worktrees that were started together, while there are several, with or without a tab. */
export function AttemptsHeading({ attempts }: { attempts: string }) {
  const count = usePage((state) => attemptsOf(state, attempts).length);
  const compared = useCompared((state) => state.attempts === attempts);
  const open = usePage(({ screen }) => screen === "attempts") && compared;
  if (count < 2) return null;
  return (
    <button
      type="button"
      className="attempts-heading"
      data-stop
      tabIndex={-1}
      aria-current={open}
      onClick={() => compare(attempts)}
    >
      <Columns3 size={12} aria-hidden />
      Compare {count} attempts
    </button>
  );
}
