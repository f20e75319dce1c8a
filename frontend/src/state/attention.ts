// Who needs the person: the count in the title, notifications, and what counts as seen.
import { host, messageOf } from "../api/link";
import { desktop } from "../api/desktop";
import { machineOf } from "../api/machines";
import type { Alert } from "../api/wire";
import { selectTerminal } from "./focus";
import { reachable } from "./machines";
import { stateOf } from "./standing";
import { inView, listTerminals, usePage, watch } from "./store";
import { toast } from "./toasts";

/** How long an unfocused window lets a focused one say that it has seen an alert's terminal. */
const yieldMs = 300;

function watched(): string[] {
  return document.hasFocus() && !document.hidden ? inView() : [];
}

// A call fails only when the host is away, and its successor's first event brings us here again.
const ignore = () => undefined;

export function trackAttention(): void {
  watch(
    (state) => listTerminals(state).filter((terminal) => stateOf(terminal) === "waiting").length,
    (count) => {
      document.title = count ? `(${count}) Berth` : "Berth";
      desktop?.setTitle(document.title);
    },
  );
  markSeen();
  followAlerts();
  desktop?.onNotificationClick(selectTerminal);
}

function markSeen(): void {
  let told = new Set<string>();
  const check = () => {
    const { terminals, link, topics } = usePage.getState();
    const due = new Set<string>();
    for (const id of link.state === "live" ? watched() : []) {
      const terminal = terminals.get(id);
      if (!terminal || terminal.away) continue;
      if (terminal.state !== "done" && terminal.state !== "waiting" && !terminal.unseen) continue;
      const card = topics.approvals?.findLast((approval) => approval.terminal === id);
      const event = `${id} ${terminal.state} ${terminal.state_since} ${terminal.turn_ended_at} ${card?.id}`;
      due.add(event);
      if (!told.has(event)) host.call("agent.seen", { terminal: id }).catch(ignore);
    }
    told = due;
  };
  usePage.subscribe(check);
  addEventListener("focus", check);
  document.addEventListener("visibilitychange", check);
}

/** Whether a browser could show notifications, and has not been asked yet. */
export function mayAskToNotify(): boolean {
  return !desktop && "Notification" in window && Notification.permission === "default";
}

// A new alert may leave the count as it was, so any change of the page is a reason to look.
function followAlerts(): void {
  const due = new Set<string>();
  const claim = (machine: string) => {
    due.delete(machine);
    claimAlerts(machine).catch(ignore);
  };
  usePage.subscribe((state) => {
    for (const machine of state.topics.alerts ? reachable(state) : []) {
      if (!state.topicsOn.get(machine)?.alerts || due.has(machine)) continue;
      due.add(machine);
      setTimeout(() => claim(machine), document.hasFocus() ? 0 : yieldMs);
    }
  });
}

async function claimAlerts(machine: string): Promise<void> {
  // An alert is handed out once, so a page that cannot show it leaves it for one that can.
  if (!desktop && !("Notification" in window && Notification.permission === "granted")) return;
  const alerts = await host.callOn(machine, "alert.claim", {
    in_view: watched().filter((id) => machineOf(id) === machine),
  });
  const wanted = usePage.getState().topics.settings?.notifications;
  alerts.filter((alert) => (alert.state === "done" ? wanted?.done : wanted?.waiting)).forEach(notify);
}

let toldOfFailure = false;

function tellOnce(error: unknown): void {
  if (!toldOfFailure) toast(`Berth cannot show notifications on this desktop: ${messageOf(error)}`, { tone: "error" });
  toldOfFailure = true;
}

function notify({ title: what, text, terminal }: Alert): void {
  const title = machineOf(terminal) ? `${machineOf(terminal)}: ${what}` : what;
  if (desktop) return void desktop.notify({ title, body: text, terminal }).catch(tellOnce);
  new Notification(title, { body: text }).onclick = () => {
    window.focus();
    selectTerminal(terminal);
  };
}
