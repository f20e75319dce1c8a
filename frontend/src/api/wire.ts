// Generated from backend/api by `go generate ./backend/api`. Do not edit.

export const CallerAgent = "agent";
export const CallerHeader = "Berth-Caller";
export const CallerProgram = "program";
export const Color16 = 1;
export const Color256 = 2;
export const ColorRGB = 3;
export const DefaultScrollback = 10000;
export const EventsPath = "/v1/events";
export const MaxCards = 100;
export const MaxCheckpoints = 40000;
export const MaxClosed = 5000;
export const MaxCols = 1000;
export const MaxCommandBytes = 1048576;
export const MaxCommentBytes = 16384;
export const MaxComments = 20000;
export const MaxCommentsEach = 1000;
export const MaxCommitMessage = 65536;
export const MaxForwardsEach = 64;
export const MaxInputBytes = 4194304;
export const MaxKeyBytes = 256;
export const MaxLayoutBytes = 1048576;
export const MaxListedFiles = 3000;
export const MaxMachines = 64;
export const MaxMailbox = 100;
export const MaxMatchesAsked = 1000;
export const MaxNameBytes = 256;
export const MaxPasteBytes = 10485760;
export const MaxPatternBytes = 4096;
export const MaxPendingApprovals = 1000;
export const MaxProfiles = 100;
export const MaxProjectBytes = 262144;
export const MaxPrompts = 5000;
export const MaxPromptsEach = 100;
export const MaxReasonBytes = 4096;
export const MaxRequestBytes = 16777216;
export const MaxRows = 1000;
export const MaxRowsAsked = 4000;
export const MaxRunCommands = 100;
export const MaxScreenBytes = 262144;
export const MaxScriptBytes = 16384;
export const MaxSearchBytes = 4096;
export const MaxSearchMatches = 100000;
export const MaxSenderBytes = 64;
export const MaxTerminals = 1000;
export const MaxTextBytes = 65536;
export const MaxTrusted = 10000;
export const MaxTurns = 20000;
export const MaxTurnsEach = 1000;
export const MaxUndos = 5000;
export const MaxUndosEach = 200;
export const MaxUploadBytes = 1073741824;
export const MinSize = 2;
export const NoticeHeader = "Berth-Notice";
export const OnPath = "/v1/on/";
export const PermitHeader = "Berth-Permit";
export const Protocol = 1;
export const ProtocolHeader = "Berth-Protocol";
export const PulseSeconds = 2;
export const StyleBold = 1;
export const StyleDim = 2;
export const StyleInverse = 8;
export const StyleInvisible = 16;
export const StyleItalic = 4;
export const StyleOverline = 64;
export const StyleStrike = 32;
export const UndoDays = 30;
export const ViewPath = "/v1/view";

export interface Activity {
  agent: string;
  state: State;
  state_since: string;
  state_source: string;
  foreground?: string;
  resumable?: string;
  needs_setup?: boolean;
  profile?: string;
  unwired?: string;
  of_command?: boolean;
  outcome: Outcome;
  last_message?: string;
  turn_ended_at?: string;
  unseen?: boolean;
  question?: string;
  over_memory?: boolean;
  limited_until?: string;
  continuable?: boolean;
  queued?: number;
  queue_paused?: boolean;
  obstacle?: Obstacle;
}

export type Actor = "agent" | "person";

export interface AddCommentRequest {
  folder: string;
  state: string;
  path: string;
  line: number;
  removed?: boolean;
  text?: string;
  key?: string;
}

export interface AddMachineRequest {
  name: string;
  env?: string[];
  args: string[];
  dir?: string;
  home?: string;
}

export interface Agent {
  name: string;
  title: string;
  path: string;
  setup: Setup;
  files: string[];
  profile?: boolean;
  untested?: boolean;
}

export interface Alert {
  terminal: string;
  state: State;
  title: string;
  text: string;
  at: string;
  outcome?: Outcome;
}

export interface AllowMachineRequest {
  name: string;
  agents: boolean;
}

export interface Answer {
  rows?: ScreenRow[];
  text?: string;
  spans?: Span[];
  next?: Place;
}

export interface AnswerRequest {
  name: string;
  id: string;
  text?: string;
  cancel?: boolean;
}

export interface AppearanceSettings {
  theme: Theme;
  scheme: Scheme;
  font_family: string;
  font_size: number;
  renderer: Renderer;
  screen_reader: boolean;
}

export interface Approval {
  id: string;
  terminal: string;
  key: string;
  text: string;
  status: ApprovalStatus;
  asked_at: string;
  deadline: string;
  kind: ApprovalKind;
  tool?: string;
  path?: string;
  answerable: boolean;
  truncated?: boolean;
  unsandboxed?: boolean;
  always?: string;
  allowed_always?: boolean;
  reason?: string;
}

export type ApprovalKind = "command" | "edit" | "memory" | "text";

export interface ApprovalSettings {
  timeout: Duration;
}

export type ApprovalStatus = "answered" | "approved" | "denied" | "expired" | "pending" | "withdrawn";

export interface ApprovalsRequest {
  all?: boolean;
}

export interface AskRequest {
  from?: string;
  text: string;
  key?: string;
  asked_at?: string;
  wait?: boolean;
}

export interface AwaitRequest {
  id: string;
  timeout?: Duration;
}

export interface BadProfile {
  name: string;
  line: number;
  text: string;
}

export interface Budget {
  used: number;
  max: number;
}

export interface Budgets {
  view: Budget;
  process: Budget;
}

export interface Bundle {
  name: string;
  data: string;
}

export interface ChangeCommentRequest {
  id: string;
  text: string;
}

export type ChangeKind = "added" | "deleted" | "modified" | "renamed" | "untracked";

export interface ChangePromptRequest {
  id: string;
  text?: string;
  place?: number;
  hold?: boolean;
}

export interface Changes {
  root: string;
  branch: string;
  base: string;
  files: FileChange[];
  total: number;
  added: number;
  removed: number;
  from: string;
  to: string;
  turn?: Turn;
  reviewed_at?: string;
}

export interface ChangesRequest {
  terminal?: string;
  folder?: string;
  uncommitted?: boolean;
  unreviewed?: boolean;
  turn?: string;
}

export interface Check {
  result: CheckResult;
  command: string;
  state: string;
  terminal: string;
  exit_code: number;
  output?: string;
  at: string;
}

export interface CheckRequest {
  folder: string;
  caller?: Surroundings;
}

export type CheckResult = "failed" | "passed" | "running";

export interface Checkpoint {
  missing?: Missing;
  root?: string;
  total: number;
  shared?: boolean;
  left_out?: LeftOut[];
  undone_by?: string;
}

export interface ClaimRequest {
  in_view?: string[];
}

export interface Clash {
  branch: string;
  path: string;
  files: string[];
}

export interface CloseRequest {
  terminal: string;
  undoable?: boolean;
  forget?: boolean;
}

export interface Closed {
  id: string;
  name: string;
  project: string;
  agent: string;
  closed_at: string;
  cwd: string;
  program: string;
  last_message: string;
  outcome?: Outcome;
  profile?: string;
  resumable: boolean;
}

export interface ClosedText {
  id: string;
  name: string;
  project: string;
  agent: string;
  closed_at: string;
  cwd: string;
  program: string;
  last_message: string;
  outcome?: Outcome;
  profile?: string;
  resumable: boolean;
  text: string;
  first_line: number;
  lines: number;
  turns: Turn[];
  messages: Message[];
}

export type Code = "failed" | "forbidden" | "invalid" | "not_found" | "permit" | "protocol" | "refused" | "storage" | "timeout" | "unauthorized" | "unavailable" | "unreachable";

export interface Collection {
  size: number;
  bound: number;
}

export interface ColorSettings {
  foreground: string;
  background: string;
  cursor: string;
  black: string;
  red: string;
  green: string;
  yellow: string;
  blue: string;
  magenta: string;
  cyan: string;
  white: string;
  bright_black: string;
  bright_red: string;
  bright_green: string;
  bright_yellow: string;
  bright_blue: string;
  bright_magenta: string;
  bright_cyan: string;
  bright_white: string;
}

export interface Colors {
  foreground: number;
  background: number;
  cursor: number;
  ansi: number[];
}

export interface Command {
  role: Role;
  name?: string;
  text: string;
  trusted: boolean;
}

export interface Commands {
  root: string;
  project: string;
  commands: Command[];
  problem?: string;
  unprepared?: boolean;
}

export interface Comment {
  id: string;
  path: string;
  removed: boolean;
  line: number;
  outdated: boolean;
  code: string;
  text: string;
  sent: boolean;
}

export interface CommentsRequest {
  folder: string;
  from?: string;
  to?: string;
}

export interface DeadKey {
  command: string;
  line: number;
  text: string;
}

export interface DecideRequest {
  id: string;
  allow: boolean;
  always?: boolean;
  reason?: string;
}

export interface Decision {
  admitted: boolean;
  refusal: Refusal;
  generation: number;
  retry_in_ms: number;
}

export interface DelegateRequest {
  from?: string;
  to: string;
  text: string;
  key?: string;
  abroad?: string;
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
  machine?: number;
  by?: Actor;
  by_terminal?: string;
  forced?: boolean;
}

export interface Diff {
  hunks: string;
  omitted?: Omission;
}

export interface DiffRequest {
  terminal?: string;
  folder?: string;
  uncommitted?: boolean;
  unreviewed?: boolean;
  turn?: string;
  path: string;
  old_path?: string;
  from?: string;
  to?: string;
}

export interface DiscardRequest {
  folder: string;
  from: string;
  to: string;
  path: string;
  old_path?: string;
  hunk?: number;
  accept?: string;
}

export type Duration = string;

export interface Duty {
  role: Role;
  name?: string;
  root: string;
  first?: boolean;
  waits?: boolean;
}

export interface EditorSettings {
  command: string;
  in_terminal: boolean;
}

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
  machines?: Record<string, Event>;
  pulse?: boolean;
  leaving?: Reason;
}

export interface Extent {
  first: Place;
  top: Place;
}

export interface FileChange {
  path: string;
  old_path?: string;
  kind: ChangeKind;
  mode?: ModeChange;
  added: number;
  removed: number;
  bytes: number;
  omitted?: Omission;
  stamp: string;
  viewed?: boolean;
}

export interface FilePart {
  key: string;
  name: string;
  offset: number;
  data: string;
  last?: boolean;
  executable?: boolean;
}

export interface FileText {
  text: string;
}

export interface FileTextRequest {
  folder: string;
  state: string;
  path: string;
}

export interface FindQuestion {
  text: string;
  regex: boolean;
  match_case: boolean;
  from: Place;
  backward: boolean;
  limit: number;
}

export interface FolderRef {
  folder: string;
}

export interface Forward {
  port: number;
  address: string;
}

export interface ForwardRequest {
  name: string;
  port: number;
}

export interface GitStatus {
  project: string;
  root: string;
  branch: string;
  linked: boolean;
  files: number;
  added: number;
  removed: number;
  stamp: string;
  ahead: number;
  behind: number;
  dirty: boolean;
  merged: boolean;
  conflicts: number;
  clashes: number;
}

export interface GitWork {
  project: string;
  branch: string;
  step: string;
}

export interface HistoryHits {
  matches: Match[];
  next?: string;
  more: boolean;
}

export interface HistoryRequest {
  terminal: string;
  lines?: number;
  around?: number;
}

export interface HistorySearchRequest {
  text: string;
  regex?: boolean;
  ignore_case?: boolean;
  newest?: number;
  from?: string;
}

export interface HistorySettings {
  max_age: Duration;
  max_size: string;
}

export interface Hitch {
  kind: HitchKind;
  step: Step;
  message: string;
  files: Names;
  output?: string;
  prompt?: string;
}

export type HitchKind = "check_failed" | "check_removed" | "conflict" | "hook" | "in_the_way" | "no_gh" | "other" | "rejected" | "untrusted";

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

export interface IntroduceRequest {
  env: string[];
  umask: number;
  terminal?: string;
  all?: boolean;
}

export interface JournalRequest {
  terminal?: string;
  limit?: number;
}

export interface JournalSettings {
  max_events: number;
  max_age: Duration;
}

export interface Keys {
  run: number;
  sender: string;
  seq: number;
  again?: boolean;
  data: string;
}

export type Kind = "terminal.adopted" | "terminal.closed" | "continue.admitted" | "continue.refused" | "crash" | "terminal.created" | "database.damaged" | "terminal.exited" | "host.admitted" | "host.failed" | "host.refused" | "host.requested" | "host.started" | "host.stopped" | "worktree.landed" | "link.connected" | "link.failed" | "link.lost" | "link.refused" | "output.damaged" | "terminal.paused" | "worktree.pushed" | "reload.admitted" | "reload.refused" | "remount.admitted" | "remount.refused" | "restart.admitted" | "restart.failed" | "restart.refused" | "terminal.restarted" | "terminal.stopped" | "storage.failed" | "storage.resumed" | "project.trusted" | "changes.undone" | "project.untrusted" | "worktree.removed";

export interface LandRequest {
  folder: string;
  branch: string;
  message?: string;
  squash?: boolean;
  remove?: boolean;
  caller?: Surroundings;
}

export interface Landed {
  branch: string;
  base: string;
  done: Step[];
  commit?: string;
  pull_request?: PullRequest;
  removal?: Removal;
  hitch?: Hitch;
  remote?: string;
  uncommitted?: Names;
  kept?: string;
}

export interface Landing {
  worktree: Worktree;
  next: Step;
  next_remote: Step;
  by_pull_request: boolean;
  squash: boolean;
  remote: string;
  has_gh: boolean;
  message: string;
  has_check: boolean;
  check?: Check;
  pull_request?: PullRequest;
  hitch?: Hitch;
}

export interface LastScreen {
  terminal: string;
  rows?: ScreenRow[];
  at?: string;
}

export interface LeftOut {
  path: string;
  why: Omission;
}

export interface LimitSettings {
  continue: boolean;
  prompt: string;
}

export type LinkStatus = "connected" | "connecting" | "unreachable";

export interface LoginPrompt {
  id: string;
  text: string;
  secret: boolean;
}

export interface Machine {
  name: string;
  number: number;
  status: LinkStatus;
  version: string;
  problem: string;
  reason?: Reason;
  retry_at?: string;
  prompt?: LoginPrompt;
  warning?: string;
  args: string[];
  home: string;
  agents: boolean;
  forwards: Forward[];
  budget: Budget;
}

export interface MachineBundle {
  number: number;
  data: string;
}

export interface MachineRef {
  name: string;
  env?: string[];
}

export interface Match {
  terminal: string;
  line: number;
  text: string;
  number: number;
  row: number;
  start: number;
  end: number;
  closed?: boolean;
  turn?: string;
  message?: string;
}

export interface Message {
  id: string;
  from: string;
  to: string;
  text: string;
  thread: string | null;
  at: string;
  reply: boolean;
  queued: boolean;
  pending: boolean;
  from_program?: boolean;
  abroad?: string;
  outcome?: Outcome;
}

export interface MessagesRequest {
  terminal?: string;
  limit?: number;
  after?: string;
  first?: number;
}

export type Missing = "failed" | "none" | "slow";

export type ModeChange = "executable" | "file" | "link" | "not_executable";

export interface Names {
  names: string[];
  total: number;
}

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
  base?: string;
  attempts?: string;
  key?: string;
  caller?: Surroundings;
}

export type None = Record<string, never>;

export interface Notice {
  kind: NoticeKind;
  text: string;
  at: string;
  terminals?: string[];
}

export type NoticeKind = "config" | "damaged" | "history" | "notifier" | "output" | "profile" | "restored" | "storage" | "undo" | "worktree";

export interface NoticeRef {
  kind: NoticeKind;
}

export interface NotificationSettings {
  waiting: boolean;
  done: boolean;
  command: string[];
}

export type Obstacle = "draft" | "no_agent" | "no_rule";

export type Omission = "binary" | "filtered" | "huge" | "many" | "repository" | "unreadable";

export interface OpenFileRequest {
  terminal?: string;
  path: string;
  line?: number;
  column?: number;
  check?: boolean;
}

export interface OpenedFile {
  path: string;
  terminal?: string;
}

export type Outcome = "failed" | "interrupted" | "limited" | "ok";

export interface PageError {
  name?: string;
  message?: string;
  stack?: string;
  repeats?: number;
}

export interface Paste {
  data: string;
}

export interface Patch {
  data: string;
  checkpoint: Checkpoint;
}

export interface Pattern {
  text: string;
  regex: boolean;
  match_case: boolean;
}

export interface Place {
  line: number;
  cell: number;
}

export interface Policy {
  max: number;
  window: Duration;
  cooldown: Duration;
}

export interface Profile {
  extends?: string;
  title?: string;
  command?: string[];
  env?: Record<string, string>;
  prompt?: string[];
  resume?: string[];
  session?: string[];
  flags?: string[];
  other_flags?: string[];
  picks?: string[];
  batch?: string[];
  keep_env?: string[];
  hooks?: string;
  ready?: string;
  working?: string;
  waiting?: string;
  limited?: string;
  refuses?: string;
  title_ready?: string;
  title_working?: string;
  title_waiting?: string;
  untested?: boolean;
}

export interface Project {
  folder: string;
  project: string;
  no_worktree?: string;
  branch: string;
  branches: string[];
  occupied: string[];
}

export interface Projects {
  revision: number;
  unprepared: string[];
}

export interface Prompt {
  id: string;
  terminal: string;
  text: string;
  paused: boolean;
  held?: boolean;
  obstacle?: Obstacle;
}

export interface PromptQuestion {
  line: number;
  backward: boolean;
}

export interface PromptRef {
  id: string;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  state: PullRequestState;
  checks?: CheckResult;
  failed?: string[];
  prompt?: string;
}

export type PullRequestState = "closed" | "draft" | "merged" | "open";

export interface PushRequest {
  folder: string;
  branch: string;
  pull_request?: boolean;
  title?: string;
  body?: string;
  caller?: Surroundings;
}

export interface Question {
  rows?: RowsQuestion;
  text?: Span;
  find?: FindQuestion;
  prompt?: PromptQuestion;
  output?: Place;
}

export interface QueueRequest {
  terminal: string;
  text: string;
  first?: boolean;
  key?: string;
}

export interface RanThere {
  stdout: string;
  stderr: string;
  exit_code: number;
}

export interface ReadRequest {
  terminal: string;
  all?: boolean;
  ansi?: boolean;
}

export type Reason = "asks" | "crashed" | "ended" | "exception" | "failed-start" | "host-key" | "hung" | "install" | "killed" | "login" | "network" | "reattach" | "renderer-hung" | "renderer-killed" | "renderer-lost" | "restart" | "retry" | "ssh" | "shutdown" | "silent" | "start" | "stop" | "terminated" | "write-stalled";

export interface RecoverySettings {
  view: Policy;
  process: Policy;
  window: Policy;
  host: Policy;
  delegation: Policy;
  limit: Policy;
  link: Policy;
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

export interface Removal {
  removed: boolean;
  branch: string;
  path: string;
  base: string;
  uncommitted: Names;
  unmerged: Names;
  ignored: Names;
  running: Names;
  ended: Names;
  stranded: Names;
  stashed: Names;
  nested: Names;
  comments: Names;
  teardown?: string;
  untrusted?: boolean;
  merged: boolean;
  safe: boolean;
  kept_on?: string;
  left_behind?: string;
  branch_deleted: boolean;
  stamp: string;
}

export interface RemoveMergedRequest {
  folder: string;
  check?: boolean;
}

export interface RemoveWorktreeRequest {
  folder: string;
  branch: string;
  check?: boolean;
  force?: boolean;
  accept?: string;
  close?: boolean;
}

export interface RenameRequest {
  terminal: string;
  name: string;
}

export type Renderer = "dom" | "webgl";

export interface ReopenRequest {
  terminal: string;
  caller?: Surroundings;
}

export interface ReplyRequest {
  from?: string;
  to?: string;
  text: string;
  key?: string;
}

export interface ResizeRequest {
  terminal: string;
  cols: number;
  rows: number;
}

export interface ResolveRequest {
  ids: string[];
}

export interface Resumed {
  terminal: string;
  error?: string;
}

export interface ReviewedRequest {
  folder: string;
  to: string;
}

export type Role = "check" | "filter" | "run" | "setup" | "teardown";

export interface RowsQuestion {
  at: Place;
  before: number;
  after: number;
}

export interface RunRequest {
  folder: string;
  name: string;
  path?: string;
  caller?: Surroundings;
}

export interface RunThereRequest {
  args: string[];
}

export interface SavedPaste {
  path: string;
}

export type Scheme = "berth" | "catppuccin" | "contrast" | "gruvbox" | "solarized";

export interface Screen {
  rows: ScreenRow[];
  cursor_row: number;
  cursor_column: number;
  application_cursor?: boolean;
  bracketed_paste?: boolean;
}

export interface ScreenRow {
  line: number;
  cell: number;
  runs?: TextRun[];
}

export interface SearchRequest {
  text: string;
  regex?: boolean;
  ignore_case?: boolean;
  newest?: number;
}

export interface SearchResult {
  matches: Match[];
  more: boolean;
}

export interface SendCommentsRequest {
  folder: string;
  terminal?: string;
}

export interface SendRequest {
  terminal: string;
  text?: string;
  data?: string;
  paste?: boolean;
  enter?: boolean;
}

export interface SentComments {
  count: number;
  text: string;
  queued: boolean;
}

export interface SetSettingsRequest {
  values: Record<string, unknown>;
}

export interface Settings {
  terminal: TerminalSettings;
  recovery: RecoverySettings;
  approvals: ApprovalSettings;
  delegations: DelegationSettings;
  journal: JournalSettings;
  appearance: AppearanceSettings;
  colors: ColorSettings;
  notifications: NotificationSettings;
  worktrees: WorktreeSettings;
  editor: EditorSettings;
  history: HistorySettings;
  limits: LimitSettings;
  agents: Record<string, Profile>;
  bad_profiles?: BadProfile[];
  keys: Record<string, string>;
  dead_keys?: DeadKey[];
}

export interface SettingsFile {
  file: string;
  settings: Settings;
  problem?: string;
}

export type Setup = "declined" | "installed" | "unasked" | "unneeded";

export interface SetupRequest {
  agent: string;
  install: boolean;
}

export interface SkipRequest {
  terminal?: string;
  folder?: string;
}

export interface Span {
  from: Place;
  to: Place;
}

export type State = "done" | "idle" | "waiting" | "working";

export interface StateRequest {
  from?: string;
  state: State;
  text?: string;
  outcome?: Outcome;
  until?: string;
}

export type Status = "exited" | "running" | "stopped";

export type Step = "check" | "clean_up" | "commit" | "merge" | "none" | "pull_request" | "push" | "resolve" | "update";

export interface Surroundings {
  env: string[];
  umask: number;
}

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
  worktree?: string;
  duty?: Duty;
  agent: string;
  state: State;
  state_since: string;
  state_source: string;
  foreground?: string;
  resumable?: string;
  needs_setup?: boolean;
  profile?: string;
  unwired?: string;
  of_command?: boolean;
  outcome: Outcome;
  last_message?: string;
  turn_ended_at?: string;
  unseen?: boolean;
  question?: string;
  over_memory?: boolean;
  limited_until?: string;
  continuable?: boolean;
  queued?: number;
  queue_paused?: boolean;
  obstacle?: Obstacle;
}

export interface TerminalSettings {
  scrollback: number;
  persist_output: boolean;
  shell: string;
  option_as_meta: boolean;
  copy_from_programs: boolean;
  max_memory: string;
}

export interface Text {
  text: string;
}

export interface TextRun {
  text: string;
  cells: number;
  cluster?: boolean;
  fg?: number;
  bg?: number;
  underline_color?: number;
  style?: number;
  underline?: number;
  link?: string;
}

export type Theme = "dark" | "light" | "system";

export interface Tidied {
  branch: string;
  path: string;
  merged: boolean;
  removed: boolean;
  branch_deleted: boolean;
  skipped?: string;
}

export interface Tile {
  terminal: string;
  stamp: string;
  rows: string[];
}

export interface TilesRequest {
  terminals: Record<string, string>;
}

export interface Tokens {
  input: number;
  output: number;
}

export interface TrustRequest {
  folder: string;
  texts: string[];
}

export interface Turn {
  id: string;
  terminal: string;
  prompt: string;
  final: string;
  outcome: Outcome;
  began_at: string;
  ended_at: string | null;
  files: string[];
  line: number;
  tokens: Tokens;
  unseen: boolean;
  checkpoint: Checkpoint;
}

export interface TurnCount {
  revision: number;
  unseen: number;
}

export interface TurnRef {
  id: string;
}

export interface TurnsRequest {
  terminal?: string;
  limit?: number;
}

export interface Undo {
  id: string;
  at: string;
  turn?: string;
  path?: string;
  hunk?: boolean;
  files: number;
}

export interface UndoRequest {
  id: string;
  turn?: string;
  force?: boolean;
  accept?: string;
}

export interface Undone {
  id?: string;
  files: Names;
  conflicts: Names;
  unheld: Names;
  stamp: string;
  left_alone?: LeftOut[];
}

export interface UploadRequest {
  name: string;
  path: string;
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
  preview?: boolean;
  text?: string;
  decision?: Decision;
  run?: number;
  keys?: Keys;
  seq?: number;
  cell_width?: number;
  cell_height?: number;
  extent?: Extent;
  screen?: Screen;
  question?: Question;
  answer?: Answer;
}

export type ViewType = "ack" | "answer" | "ask" | "dropped" | "error" | "extent" | "hide" | "input" | "refused" | "size" | "snapshot" | "taken" | "text" | "use";

export interface ViewedRequest {
  folder: string;
  to: string;
  path: string;
  viewed: boolean;
}

export interface WaitRequest {
  terminal: string;
  exit?: boolean;
  text?: string;
  state?: State;
  timeout?: Duration;
}

export interface Worktree {
  branch: string;
  path: string;
  head: string;
  main: boolean;
  missing: boolean;
  locked: boolean;
  terminals: string[];
  base: string;
  ahead: number;
  behind: number;
  dirty: boolean;
  merged: boolean;
  conflicts: string[];
  clashes: Clash[];
  port: number;
  attempts?: string;
}

export interface WorktreeRef {
  folder: string;
  branch: string;
}

export interface WorktreeSettings {
  copy: string[];
  folder: string;
}

export interface Ops {
  "comment.add": { request: AddCommentRequest; response: Comment };
  "machine.add": { request: AddMachineRequest; response: Machine };
  "agent.list": { request: None; response: Agent[] };
  "machine.allow": { request: AllowMachineRequest; response: None };
  "host.announce": { request: None; response: None };
  "machine.answer": { request: AnswerRequest; response: Machine };
  "approval.list": { request: ApprovalsRequest; response: Approval[] };
  "approval.ask": { request: AskRequest; response: Approval };
  "message.await": { request: AwaitRequest; response: Message };
  "project.await-setup": { request: FolderRef; response: number };
  "diagnostics.bundle": { request: None; response: Bundle };
  "comment.change": { request: ChangeCommentRequest; response: None };
  "changes.list": { request: ChangesRequest; response: Changes };
  "project.check": { request: CheckRequest; response: Check };
  "alert.claim": { request: ClaimRequest; response: Alert[] };
  "terminal.close": { request: CloseRequest; response: None };
  "project.commands": { request: FolderRef; response: Commands };
  "comment.list": { request: CommentsRequest; response: Comment[] };
  "worktree.commit": { request: LandRequest; response: Landed };
  "machine.connect": { request: MachineRef; response: Machine };
  "approval.decide": { request: DecideRequest; response: Approval };
  "message.delegate": { request: DelegateRequest; response: Message };
  "changes.diff": { request: DiffRequest; response: Diff };
  "changes.discard": { request: DiscardRequest; response: Undone };
  "notice.dismiss": { request: NoticeRef; response: None };
  "settings.edit": { request: None; response: OpenedFile };
  "changes.text": { request: FileTextRequest; response: FileText };
  "folder.complete": { request: FolderRef; response: string[] };
  "machine.forward": { request: ForwardRequest; response: Forward };
  "layout.get": { request: None; response: unknown };
  "history.list": { request: None; response: Closed[] };
  "history.forget": { request: Ref; response: None };
  "history.read": { request: HistoryRequest; response: ClosedText };
  "history.reopen": { request: ReopenRequest; response: Terminal };
  "history.search": { request: HistorySearchRequest; response: HistoryHits };
  "terminal.introduce": { request: IntroduceRequest; response: None };
  "journal.list": { request: JournalRequest; response: Entry[] };
  "machine.keep-screen": { request: LastScreen; response: None };
  "machine.hosts": { request: None; response: string[] };
  "worktree.land": { request: LandRequest; response: Landed };
  "worktree.landing": { request: WorktreeRef; response: Landing };
  "machine.last-screen": { request: LastScreen; response: LastScreen };
  "terminal.list": { request: None; response: Terminal[] };
  "machine.bundles": { request: None; response: MachineBundle[] };
  "machine.list": { request: None; response: Machine[] };
  "message.list": { request: MessagesRequest; response: Message[] };
  "terminal.new": { request: NewRequest; response: Terminal };
  "file.open": { request: OpenFileRequest; response: OpenedFile };
  "page.error": { request: PageError; response: None };
  "project.show": { request: FolderRef; response: Project };
  "project.file": { request: FolderRef; response: Commands };
  "worktree.push": { request: PushRequest; response: Landed };
  "queue.list": { request: Ref; response: Prompt[] };
  "queue.add": { request: QueueRequest; response: Prompt };
  "queue.cancel": { request: PromptRef; response: None };
  "queue.change": { request: ChangePromptRequest; response: None };
  "queue.continue": { request: Ref; response: None };
  "terminal.read": { request: ReadRequest; response: Text };
  "git.refresh": { request: None; response: None };
  "window.reload": { request: ReloadRequest; response: Decision };
  "view.remount": { request: RemountRequest; response: Decision };
  "machine.remove": { request: MachineRef; response: None };
  "worktree.prune": { request: RemoveMergedRequest; response: Tidied[] };
  "worktree.remove": { request: RemoveWorktreeRequest; response: Removal };
  "terminal.rename": { request: RenameRequest; response: Terminal };
  "terminal.reopen": { request: Ref; response: Terminal };
  "message.reply": { request: ReplyRequest; response: Message };
  "terminal.resize": { request: ResizeRequest; response: None };
  "comment.resolve": { request: ResolveRequest; response: None };
  "terminal.restart": { request: Ref; response: Terminal };
  "undo.restore": { request: UndoRequest; response: Undone };
  "agent.resume": { request: Ref; response: Terminal };
  "agent.resume_all": { request: None; response: Resumed[] };
  "review.done": { request: ReviewedRequest; response: None };
  "project.run": { request: RunRequest; response: Terminal };
  "machine.run": { request: RunThereRequest; response: RanThere };
  "paste.part": { request: FilePart; response: SavedPaste };
  "paste.save": { request: Paste; response: SavedPaste };
  "terminal.search": { request: SearchRequest; response: SearchResult };
  "agent.seen": { request: Ref; response: None };
  "terminal.send": { request: SendRequest; response: None };
  "comment.send": { request: SendCommentsRequest; response: SentComments };
  "colors.set": { request: Colors; response: None };
  "layout.set": { request: unknown; response: None };
  "settings.set": { request: SetSettingsRequest; response: Settings };
  "agent.state": { request: StateRequest; response: None };
  "agent.setup": { request: SetupRequest; response: Agent };
  "settings.get": { request: None; response: SettingsFile };
  "project.setup": { request: RunRequest; response: Terminal };
  "settings.shells": { request: None; response: string[] };
  "terminal.show": { request: Ref; response: Terminal };
  "project.skip-setup": { request: SkipRequest; response: None };
  "host.status": { request: None; response: HostStatus };
  "machine.unforward": { request: ForwardRequest; response: None };
  "project.stop": { request: RunRequest; response: None };
  "terminal.tiles": { request: TilesRequest; response: Tile[] };
  "project.trust": { request: TrustRequest; response: Commands };
  "turn.diff": { request: TurnRef; response: Patch };
  "turn.list": { request: TurnsRequest; response: Turn[] };
  "turn.seen": { request: TurnRef; response: None };
  "turn.undo": { request: UndoRequest; response: Undone };
  "undo.list": { request: FolderRef; response: Undo[] };
  "project.untrust": { request: FolderRef; response: None };
  "worktree.update": { request: LandRequest; response: Landed };
  "machine.upload": { request: UploadRequest; response: SavedPaste };
  "terminal.usage": { request: Ref; response: Usage };
  "review.viewed": { request: ViewedRequest; response: None };
  "terminal.wait": { request: WaitRequest; response: Terminal };
  "worktree.list": { request: FolderRef; response: Worktree[] };
}

export interface Topics {
  "alerts": number;
  "approvals": Approval[];
  "attempts": Record<string, string>;
  "git": Record<string, GitStatus>;
  "git.work": GitWork[];
  "history": number;
  "journal": number;
  "layout": unknown;
  "machines": Machine[];
  "messages": number;
  "notices": Notice[];
  "projects": Projects;
  "pull_requests": Record<string, PullRequest>;
  "queues": number;
  "reviews": number;
  "settings": Settings;
  "turns": TurnCount;
}
