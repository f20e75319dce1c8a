// Generated from backend/api by `go generate ./backend/api`. Do not edit.

export const EventsPath = "/v1/events";
export const MaxCols = 1000;
export const MaxCommandBytes = 1048576;
export const MaxInputBytes = 4194304;
export const MaxLayoutBytes = 1048576;
export const MaxNameBytes = 256;
export const MaxRequestBytes = 16777216;
export const MaxRows = 1000;
export const MaxTerminals = 1000;
export const MinSize = 2;
export const NoticeHeader = "Berth-Notice";
export const Protocol = 1;
export const ProtocolHeader = "Berth-Protocol";
export const ViewPath = "/v1/view";

export interface Activity {
  agent: string;
  state: State;
  state_since: string;
  state_source: string;
}

export interface ApprovalSettings {
  timeout: Duration;
}

export interface Budget {
  used: number;
  max: number;
}

export interface Budgets {
  view: Budget;
  process: Budget;
}

export interface CloseRequest {
  terminal: string;
  undoable?: boolean;
}

export type Code = "failed" | "forbidden" | "invalid" | "not_found" | "protocol" | "refused" | "storage" | "timeout" | "unauthorized" | "unavailable";

export interface Collection {
  size: number;
  bound: number;
}

export interface Colors {
  foreground: number;
  background: number;
  cursor: number;
  ansi: number[];
}

export interface Decision {
  admitted: boolean;
  refusal: Refusal;
  generation: number;
  retry_in_ms: number;
}

export interface DelegationSettings {
  stale_after: Duration;
}

export interface Detail {
  reason?: Reason;
  refusal?: Refusal;
  manual?: boolean;
  generation?: number;
  run?: number;
  exit_code?: number;
  terminals?: number;
  version?: string;
  part?: string;
  cause?: string;
  stack?: string;
  message?: string;
}

export type Duration = string;

export interface Endpoint {
  url: string;
  token: string;
}

export interface Entry {
  seq: number;
  at: string;
  last_at: string;
  kind: Kind;
  terminal: string;
  count: number;
  detail: Detail;
}

export interface Error {
  code: Code;
  message: string;
}

export interface Event {
  full?: boolean;
  terminals?: Terminal[];
  removed?: string[];
  topics?: Record<string, unknown>;
}

export interface HostStatus {
  running: boolean;
  pid: number;
  keeper_pid: number;
  version: string;
  keeper_version: string;
  problem?: string;
  collections: Record<string, Collection>;
  budgets: Record<string, Budget>;
  notices: Notice[];
  goroutines: number;
  heap_bytes: number;
}

export interface JournalRequest {
  terminal?: string;
  limit?: number;
}

export interface JournalSettings {
  max_events: number;
  max_age: Duration;
}

export type Kind = "terminal.adopted" | "terminal.closed" | "crash" | "terminal.created" | "database.damaged" | "terminal.exited" | "host.started" | "host.stopped" | "output.damaged" | "reload.admitted" | "reload.refused" | "remount.admitted" | "remount.refused" | "restart.admitted" | "restart.failed" | "restart.refused" | "terminal.restarted" | "terminal.stopped" | "storage.failed" | "storage.resumed";

export interface NewRequest {
  name?: string;
  cwd?: string;
  command?: string[];
  env?: string[];
  path?: string;
  cols?: number;
  rows?: number;
  restart?: boolean;
  agent?: string;
  prompt?: string;
  worktree?: string;
  key?: string;
}

export type None = Record<string, never>;

export interface Notice {
  kind: NoticeKind;
  text: string;
  at: string;
  terminals?: string[];
}

export type NoticeKind = "config" | "damaged" | "output" | "restored" | "storage";

export interface NoticeRef {
  kind: NoticeKind;
}

export interface Policy {
  max: number;
  window: Duration;
  cooldown: Duration;
}

export interface ReadRequest {
  terminal: string;
  all?: boolean;
  ansi?: boolean;
}

export type Reason = "exception" | "reattach" | "renderer-hung" | "renderer-killed" | "renderer-lost" | "retry" | "write-stalled";

export interface RecoverySettings {
  view: Policy;
  process: Policy;
  window: Policy;
  host: Policy;
  delegation: Policy;
}

export interface Ref {
  terminal: string;
}

export type Refusal = "cap" | "cooldown" | "gone" | "stale" | "storage";

export interface ReloadRequest {
  reason?: Reason;
}

export interface RemountRequest {
  terminal: string;
  generation: number;
  reason?: Reason;
  manual?: boolean;
  page?: string;
}

export interface RenameRequest {
  terminal: string;
  name: string;
}

export interface ResizeRequest {
  terminal: string;
  cols: number;
  rows: number;
}

export interface SendRequest {
  terminal: string;
  text?: string;
  data?: string;
  paste?: boolean;
  enter?: boolean;
}

export interface Settings {
  terminal: TerminalSettings;
  recovery: RecoverySettings;
  approvals: ApprovalSettings;
  delegations: DelegationSettings;
  journal: JournalSettings;
}

export type State = "done" | "idle" | "waiting" | "working";

export type Status = "exited" | "running" | "stopped";

export interface Terminal {
  id: string;
  name: string;
  project: string;
  cwd: string;
  command: string[];
  shell: boolean;
  restart: boolean;
  pid: number;
  run: number;
  status: Status;
  exit_code: number | null;
  problem?: string;
  generation: number;
  cols: number;
  rows: number;
  title: string;
  created_at: string;
  closing_at?: string;
  kitty_keyboard?: boolean;
  budgets: Budgets;
  agent: string;
  state: State;
  state_since: string;
  state_source: string;
}

export interface TerminalSettings {
  scrollback: number;
  persist_output: boolean;
  shell: string;
}

export interface Text {
  text: string;
}

export interface Usage {
  memory_bytes: number;
  ports: number[];
}

export interface ViewMessage {
  type: ViewType;
  cols?: number;
  rows?: number;
  bytes?: number;
  text?: string;
  decision?: Decision;
}

export type ViewType = "ack" | "error" | "hide" | "refused" | "size" | "snapshot" | "text" | "use";

export interface WaitRequest {
  terminal: string;
  exit?: boolean;
  text?: string;
  state?: State;
  timeout?: Duration;
}

export interface Ops {
  "terminal.close": { request: CloseRequest; response: None };
  "notice.dismiss": { request: NoticeRef; response: None };
  "layout.get": { request: None; response: unknown };
  "journal.list": { request: JournalRequest; response: Entry[] };
  "terminal.list": { request: None; response: Terminal[] };
  "terminal.new": { request: NewRequest; response: Terminal };
  "terminal.read": { request: ReadRequest; response: Text };
  "window.reload": { request: ReloadRequest; response: Decision };
  "view.remount": { request: RemountRequest; response: Decision };
  "terminal.rename": { request: RenameRequest; response: Terminal };
  "terminal.reopen": { request: Ref; response: Terminal };
  "terminal.resize": { request: ResizeRequest; response: None };
  "terminal.restart": { request: Ref; response: Terminal };
  "terminal.send": { request: SendRequest; response: None };
  "colors.set": { request: Colors; response: None };
  "layout.set": { request: unknown; response: None };
  "terminal.show": { request: Ref; response: Terminal };
  "host.status": { request: None; response: HostStatus };
  "terminal.usage": { request: Ref; response: Usage };
  "terminal.wait": { request: WaitRequest; response: Terminal };
}

export interface Topics {
  "journal": number;
  "layout": unknown;
  "notices": Notice[];
  "settings": Settings;
}
