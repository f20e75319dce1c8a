// What a person can do to the selection and to the window's parts.
import { tabOf } from "../layout/layout";
import { usePage } from "./store";

/** How long a new row may take to arrive on the events socket after the call that made it. */
const arrivalMs = 10_000;

/** Runs `then` once the terminal has a tab, which is at once if it has one now. */
export function whenListed(id: string, then: () => void): void {
  const listed = () => tabOf(usePage.getState().layout, id) !== undefined;
  if (listed()) return then();
  const stop = usePage.subscribe(() => {
    if (!listed()) return;
    stop();
    then();
  });
  setTimeout(stop, arrivalMs);
}

/** Shows a terminal's tab. The id may be one that a call has only just returned. */
export function selectTerminal(id: string, { focus = true } = {}): void {
  whenListed(id, () => {
    usePage.setState((state) => ({ selected: id, screen: null, zoomed: state.zoomed && state.selected === id }));
    if (focus) focusTerminal();
  });
}

/** Gives the keys to the selected terminal, once it is drawn. */
export function focusTerminal(): void {
  usePage.setState((state) => ({ focusRequests: state.focusRequests + 1 }));
}

export function openPanel(id: string): void {
  usePage.setState({ panel: id });
}

export function closePanel(): void {
  usePage.setState({ panel: null });
  focusTerminal();
}

export function togglePanel(id: string): void {
  if (usePage.getState().panel === id) closePanel();
  else openPanel(id);
}

/** Covers the terminals with a feature's screen, until a terminal is selected. */
export function openScreen(id: string): void {
  usePage.setState({ screen: id });
}

export function closeScreen(): void {
  usePage.setState({ screen: null });
  focusTerminal();
}

export function toggleScreen(id: string): void {
  if (usePage.getState().screen === id) closeScreen();
  else openScreen(id);
}
