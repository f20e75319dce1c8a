// The bridge to the native window (app.go). Importing it is what answers the window's heartbeat.
import type { Endpoint } from "./wire";

/** Where the host listens, or why there is none. */
export type Connection =
  | { ok: true; endpoint: Endpoint }
  | {
      ok: false;
      reason: string;
      /** The host's budget is spent: only `tryAgain` starts another. */
      refused: boolean;
      /** Berth was stopped on purpose: only `tryAgain` starts it. */
      stopped?: boolean;
    };

/** One entry of the menu bar. The window adds Quit and each system's standard entries itself. */
export interface MenuItem {
  /** What `onCommand` reports. */
  id: string;
  label: string;
  /**
   * The menu's title. Menus come in the order in which they are first named. With "", the item only
   * gives the key of an entry that the window adds.
   */
  menu: string;
  /** A separator goes between neighbours of different groups. */
  group?: string;
  /**
   * The shortcut to show, such as "Ctrl+Shift+T" or "Cmd+T". The page still handles the key, and
   * must call preventDefault when it does, or macOS passes it on to the menu.
   */
  key?: string;
}

export interface DesktopNotification {
  title: string;
  body: string;
  /** The terminal that `onNotificationClick` reports. */
  terminal?: string;
}

/** Dropped files, with the pointer's place in the page. */
export interface FileDrop {
  x: number;
  y: number;
  paths: string[];
}

/** What only the native window can do. Promises reject with an Error; each `on…` returns its own undo. */
export interface Desktop {
  /** Finds the host, starting it if its budget allows. Ask again after every lost connection. */
  connect(): Promise<Connection>;
  /** A person's Try again, which starts a host even at the cap. */
  tryAgain(): Promise<Connection>;
  /** Asks where to save a bundle and writes it, with or without a host. Null if cancelled. */
  exportDiagnostics(): Promise<string | null>;
  setMenu(items: MenuItem[]): void;
  onCommand(run: (id: string) => void): () => void;
  setTitle(title: string): void;
  /** Matches the title bar and the menus to the page. */
  setTheme(theme: "light" | "dark"): void;
  notify(notification: DesktopNotification): Promise<void>;
  onNotificationClick(show: (terminal: string) => void): () => void;
  /** Opens an http, https or mailto URL, and rejects any other. */
  openURL(url: string): Promise<void>;
  /** Null if cancelled. */
  pickFolder(start?: string): Promise<string | null>;
  clipboard: {
    /** Empty if the clipboard holds no text. */
    read(): Promise<string>;
    write(text: string): Promise<void>;
  };
  /** The selection that a middle click pastes on Linux. Elsewhere it is always empty. */
  primary: Desktop["clipboard"];
  onFileDrop(dropped: (drop: FileDrop) => void): () => void;
  /** Closes the window, after saying that terminals go on. */
  quit(): void;
  /** Ends every program and closes the window, after asking. */
  quitAndStop(): void;
}

type Found = { endpoint: Endpoint; reason: string; refused: boolean; stopped: boolean };

/** The methods of App in app.go. */
interface App {
  Connect(): Promise<Found>;
  TryAgain(): Promise<Found>;
  ExportDiagnostics(): Promise<string>;
  SetMenu(items: MenuItem[]): Promise<void>;
  SetTitle(title: string): Promise<void>;
  SetTheme(dark: boolean): Promise<void>;
  Notify(title: string, body: string, terminal: string): Promise<void>;
  OpenURL(url: string): Promise<void>;
  PickFolder(start: string): Promise<string>;
  ReadClipboard(): Promise<string>;
  WriteClipboard(text: string): Promise<void>;
  ReadPrimary(): Promise<string>;
  WritePrimary(text: string): Promise<void>;
  Quit(): Promise<void>;
  QuitAndStop(): Promise<void>;
  Beat(): Promise<void>;
  Resized(): Promise<void>;
}

interface Runtime {
  EventsOn(name: string, listener: (value: string) => void): () => void;
  OnFileDrop(listener: (x: number, y: number, paths: string[]) => void, useDropTarget: boolean): void;
}

/** Wails rejects with a bare string. */
function call<T>(pending: Promise<T>): Promise<T> {
  return pending.catch((cause: unknown) => {
    throw cause instanceof Error ? cause : new Error(String(cause));
  });
}

function connection({ endpoint, reason, refused, stopped }: Found): Connection {
  return reason ? { ok: false, reason, refused, stopped } : { ok: true, endpoint };
}

function bridge(app: App, runtime: Runtime): Desktop {
  // The window asks and the page answers, because a hidden page's own timers are throttled.
  runtime.EventsOn("ping", () => void app.Beat());
  void app.Beat();

  // Wails has no event for a change of size. The wait lets a drag end, and the window's state follow its size.
  let resizing: ReturnType<typeof setTimeout> | undefined;
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(() => void app.Resized(), 300);
  });

  // Wails takes one drop listener for the life of the page.
  const dropListeners = new Set<(drop: FileDrop) => void>();
  runtime.OnFileDrop((x, y, all) => {
    // A dropped link comes as an empty path.
    const paths = all.filter(Boolean);
    if (paths.length > 0) dropListeners.forEach((dropped) => dropped({ x, y, paths }));
  }, false);

  return {
    connect: () => call(app.Connect()).then(connection),
    tryAgain: () => call(app.TryAgain()).then(connection),
    exportDiagnostics: () => call(app.ExportDiagnostics()).then((path) => path || null),
    setMenu: (items) => void app.SetMenu(items),
    onCommand: (run) => runtime.EventsOn("command", run),
    setTitle: (title) => void app.SetTitle(title),
    setTheme: (theme) => void app.SetTheme(theme === "dark"),
    notify: ({ title, body, terminal }) => call(app.Notify(title, body, terminal ?? "")),
    onNotificationClick: (show) => runtime.EventsOn("notification", show),
    openURL: (url) => call(app.OpenURL(url)),
    pickFolder: (start) => call(app.PickFolder(start ?? "")).then((path) => path || null),
    clipboard: {
      read: () => call(app.ReadClipboard()),
      write: (text) => call(app.WriteClipboard(text)),
    },
    primary: {
      read: () => call(app.ReadPrimary()),
      write: (text) => call(app.WritePrimary(text)),
    },
    onFileDrop(dropped) {
      dropListeners.add(dropped);
      return () => void dropListeners.delete(dropped);
    },
    quit: () => void app.Quit(),
    quitAndStop: () => void app.QuitAndStop(),
  };
}

const wails = globalThis as { go?: { main?: { App?: App } }; runtime?: Runtime };

/** The native window, or null in a browser. */
export const desktop: Desktop | null =
  wails.go?.main?.App && wails.runtime ? bridge(wails.go.main.App, wails.runtime) : null;
