// Keeps the events socket open, and the store in step with it.
import { ApiError, host, messageOf, notAnswering } from "../api/link";
import { desktop, type Connection } from "../api/desktop";
import { endpointFromAddress } from "../api/endpoint";
import { EventsPath, type Event, type Reason } from "../api/wire";
import { isSuperseded } from "./arrange";
import { applyEvent, type Model } from "./model";
import { watchPulse } from "./pulse";
import { usePage, type Outage } from "./store";

/** The waits between tries. A host that is still away after all of them is shown as down. */
const waitsMs = [50, 150, 300, 500, 500, 1000, 1000, 1500];
const downWaitMs = 3000;

let failures = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let busy = false;
/** Why the last host left, if it said so. */
let leaving: Reason | undefined;
const arrived: Event[] = [];

/** Connects, and again whenever the connection is lost. */
export function connect(): void {
  void attempt(() => desktop?.connect() ?? findInBrowser());
}

/** A person's Try again, which alone may start a host whose budget is spent. */
export async function tryAgain(): Promise<void> {
  const found = await (desktop?.tryAgain() ?? findInBrowser());
  await attempt(() => Promise.resolve(found));
  if (!found.ok) throw new Error(found.reason);
}

async function findInBrowser(): Promise<Connection> {
  const endpoint = endpointFromAddress();
  host.pointAt(endpoint);
  try {
    // A socket that fails says nothing of why, and a call does.
    await host.call("layout.get", {});
    return { ok: true, endpoint };
  } catch (error) {
    if (error instanceof ApiError && error.code === "unauthorized") {
      return { ok: false, refused: true, reason: messageOf(error) };
    }
    return { ok: false, refused: false, stopped: leaving === "stop", reason: messageOf(error) };
  }
}

async function attempt(find: () => Promise<Connection>): Promise<void> {
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  const found = await find().catch((error): Connection => ({ ok: false, refused: false, reason: messageOf(error) }));
  if (!found.ok) return retry({ cause: causeOf(found), reason: found.reason });

  host.pointAt(found.endpoint);
  const socket = host.openSocket(EventsPath, { pulse: "1", machines: "1" });
  const pulse = watchPulse((silent) => usePage.setState({ link: { state: "live", silent } }));
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data as string) as Event;
    if (event.pulse) pulse.beat();
    leaving = event.leaving;
    if (event.full ?? event.terminals ?? event.removed ?? event.topics ?? event.machines) receive(event);
  };
  socket.onclose = () => {
    pulse.stop();
    retry({ cause: "unknown", reason: notAnswering });
  };
}

function causeOf({ stopped, refused }: Connection & { ok: false }): Outage["cause"] {
  if (stopped) return "stopped";
  if (refused) return desktop ? "refused" : "token";
  return leaving === "restart" ? "restart" : "unknown";
}

// A busy page draws once for all the events that have piled up. A hidden page's timers are
// throttled, and it has notifications to send.
function receive(event: Event): void {
  arrived.push(event);
  if (event.full || document.hidden) applyArrived();
  else if (arrived.length === 1) setTimeout(applyArrived);
}

function applyArrived(): void {
  const events = arrived.splice(0);
  for (const { topics } of events) if (topics && isSuperseded(topics.layout)) delete topics.layout;
  const first = events.some((event) => event.full);
  usePage.setState((state) => ({
    ...events.reduce<Model>(applyEvent, state),
    link: first ? { state: "live" } : state.link,
  }));
  if (first) failures = 0;
}

// Looking again never starts a host past its budget, and notices one that a person started elsewhere.
function retry(outage: Outage): void {
  busy = false;
  const mayPass = outage.cause === "restart" || outage.cause === "unknown";
  const wait = mayPass ? waitsMs[failures++] : undefined;
  if (wait === undefined) usePage.setState({ link: { state: "down", outage } });
  else if (usePage.getState().link.state === "live") usePage.setState({ link: { state: "lost" } });
  timer = setTimeout(connect, wait ?? downWaitMs);
}
