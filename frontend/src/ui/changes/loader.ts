// Keeps one review in step with the host. The list of files, the diffs near the viewport and the
// comments' places change together, so that no comment is ever drawn against lines of another state.
import { createStore } from "zustand";
import { host, isOutage, messageOf } from "../../api/link";
import { machineOf } from "../../api/machines";
import type { Changes, ChangesRequest, Comment, FileChange, Omission } from "../../api/wire";
import { terminalsOfCheckout } from "./checkout";
import { editAnswered, tick } from "./edits";
import { parseHunks, splitLines, type Hunk } from "./syntax";

/** What has been fetched of one file. */
export interface FileDiff {
  stamp: string;
  hunks: Hunk[];
  omitted?: Omission;
  error?: string;
  /** The new file's lines, once more context was asked for. */
  whole?: string[];
}

export interface Loaded {
  changes?: Changes;
  /** Why the last look failed. What was loaded before stays. */
  error?: string;
  comments: Comment[];
  /** The `tick` at which `comments` were asked for. */
  askedAt: number;
  diffs: ReadonlyMap<string, FileDiff>;
}

// A browser has six connections to a host, and keys and comments need theirs.
const fetchesAtOnce = 3;
const keptDiffs = 150;

export class Loader {
  readonly store = createStore<Loaded>(() => ({ comments: [], askedAt: 0, diffs: new Map() }));
  private near: string[] = [];
  private readonly fetching = new Set<string>();
  private readonly widened = new Set<string>();
  private looking = false;
  private stale = false;
  private marking: Promise<unknown> = Promise.resolve();

  constructor(private readonly request: ChangesRequest) {}

  /** Looks at the checkout again, after the look that is under way. */
  readonly refresh = async (): Promise<void> => {
    this.stale = true;
    if (this.looking) return;
    this.looking = true;
    while (this.stale) {
      this.stale = false;
      await this.look().catch((error: unknown) => {
        // The page says so itself when the host is away, and looks again when it is back.
        if (!isOutage(error) || !this.store.getState().changes) this.store.setState({ error: messageOf(error) });
      });
    }
    this.looking = false;
  };

  private async look(): Promise<void> {
    const marking = this.marking;
    await marking;
    // Naming a terminal has the host bring its tab up to date too, which one look is enough for.
    const terminal = this.store.getState().changes ? undefined : terminalsOfCheckout(this.request.folder ?? "")[0]?.id;
    const changes = await host.call("changes.list", { terminal, ...this.request });
    const { root: folder, from, to } = changes;
    const isCurrent = (file: FileChange) => {
      const diff = this.store.getState().diffs.get(file.path);
      return diff?.stamp === file.stamp && !diff.error;
    };
    const near = new Set(this.near);
    const outdated = changes.files.filter((file) => near.has(file.path) && !file.omitted && !isCurrent(file));
    const askedAt = tick();
    const [comments, fetched] = await Promise.all([
      host.call("comment.list", { folder, from, to }),
      Promise.all(outdated.map(async (file) => [file.path, await this.fetchDiff(changes, file)] as const)),
    ]);
    await editAnswered(machineOf(folder));
    // It would take back a mark that was made meanwhile.
    if (marking !== this.marking) return void (this.stale = true);
    const { diffs } = this.store.getState();
    const kept = changes.files.filter(isCurrent).map(({ path }) => [path, diffs.get(path)!] as const);
    this.store.setState({ changes, comments, askedAt, diffs: new Map([...kept, ...fetched]), error: undefined });
    this.fetchNear();
  }

  private async fetchDiff({ root: folder, from, to }: Changes, file: FileChange): Promise<FileDiff> {
    const { path, old_path, stamp } = file;
    try {
      const { hunks, omitted } = await host.call("changes.diff", { folder, from, to, path, old_path });
      // Without its text, the file's context folds again.
      const whole = this.widened.has(path) ? await fetchWhole(folder, to, path).catch(() => undefined) : undefined;
      return { stamp, omitted, whole, hunks: parseHunks(hunks) };
    } catch (error) {
      return { stamp, hunks: [], error: messageOf(error) };
    }
  }

  /** Names the files whose diffs are wanted, the most urgent first. Those that were scrolled past are never fetched. */
  want(paths: string[]): void {
    this.near = paths;
    this.fetchNear();
  }

  private fetchNear(): void {
    const { changes, diffs } = this.store.getState();
    for (const path of this.near) {
      if (this.fetching.size >= fetchesAtOnce) return;
      if (!changes || diffs.has(path) || this.fetching.has(path)) continue;
      const file = changes.files.find((file) => file.path === path);
      if (!file || file.omitted) continue;
      this.fetching.add(path);
      void this.fetchDiff(changes, file).then((diff) => {
        this.fetching.delete(path);
        this.keep(path, diff);
        this.fetchNear();
      });
    }
  }

  private keep(path: string, diff: FileDiff): void {
    const { changes, diffs: before } = this.store.getState();
    if (changes?.files.find((file) => file.path === path)?.stamp !== diff.stamp) return;
    const diffs = new Map(before).set(path, diff);
    for (const old of diffs.keys()) if (diffs.size > keptDiffs && !this.near.includes(old)) diffs.delete(old);
    this.store.setState({ diffs });
  }

  /** Fetches a file's whole text, now and whenever it changes. */
  async widen(path: string): Promise<void> {
    this.widened.add(path);
    const { changes, diffs } = this.store.getState();
    const diff = diffs.get(path);
    if (changes && diff && !diff.whole)
      this.keep(path, { ...diff, whole: await fetchWhole(changes.root, changes.to, path) });
  }

  /** Shows the mark at once. */
  async setViewed(path: string, viewed: boolean): Promise<void> {
    const { changes } = this.store.getState();
    if (!changes) return;
    const files = changes.files.map((file) => (file.path === path ? { ...file, viewed } : file));
    this.store.setState({ changes: { ...changes, files } });
    const call = this.marking.then(() =>
      host.call("review.viewed", { folder: changes.root, to: changes.to, path, viewed }),
    );
    this.marking = call.catch(() => void this.refresh());
    await call;
  }
}

async function fetchWhole(folder: string, state: string, path: string): Promise<string[]> {
  return splitLines((await host.call("changes.text", { folder, state, path })).text);
}
