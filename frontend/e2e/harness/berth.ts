import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import type { Endpoint, HostStatus, Ops, Terminal } from "../../src/api/wire";

export interface BerthOptions {
  /** The text of config.toml. */
  config?: string;
  env?: Record<string, string>;
  /** Shell scripts, by name, that stand first on the PATH. */
  scripts?: Record<string, string>;
}

/** The real binary, with a data folder, a HOME and a PATH of its own. */
export class Berth {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "berth-")));
  /** BERTH_HOME. */
  readonly home = join(this.root, "data");
  /** HOME, and the folder in which commands run. */
  readonly work = join(this.root, "work");
  url = "";
  private readonly env: Record<string, string>;
  private readonly binary = resolve(process.env.BERTH_BIN ?? "berth");

  constructor({ config, env, scripts = {} }: BerthOptions) {
    const bin = join(this.root, "bin");
    const path = `${bin}:/usr/bin:/bin`;
    mkdirSync(this.home, { mode: 0o700 });
    if (config) writeFileSync(join(this.home, "config.toml"), config);
    // A login shell sets a PATH of its own, on which it could find the user's real agents.
    this.write(".bashrc", `PS1='$ '\n`);
    this.write(".bash_profile", `PATH='${path}:${dirname(this.binary)}'\n. ~/.bashrc\n`);
    mkdirSync(bin);
    for (const [name, text] of Object.entries(scripts)) {
      writeFileSync(join(bin, name), text.startsWith("#!") ? text : `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    }
    this.env = { BERTH_HOME: this.home, HOME: this.work, PATH: path, SHELL: "/bin/bash", LANG: "C.UTF-8", ...env };
  }

  /** Writes a file under `work`, and returns its path. */
  write(name: string, data: string | Uint8Array): string {
    const path = join(this.work, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data);
    return path;
  }

  /** The text of a file under `work`. */
  file(name: string): string {
    return readFileSync(join(this.work, name), "utf8");
  }

  /** Runs the CLI and returns what it printed. It rejects unless the exit code is 0. */
  async cli(...args: string[]): Promise<string> {
    const options = { env: this.env, cwd: this.work, maxBuffer: 64 << 20 };
    return (await promisify(execFile)(this.binary, args, options)).stdout.trimEnd();
  }

  get endpoint(): Endpoint {
    const { origin, hash } = new URL(this.url);
    return { url: origin, token: new URLSearchParams(hash.slice(1)).get("token") ?? "" };
  }

  async call<Op extends keyof Ops>(op: Op, request: Ops[Op]["request"]): Promise<Ops[Op]["response"]> {
    const { url, token } = this.endpoint;
    const response = await fetch(`${url}/v1/${op}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(`${op}: ${await response.text()}`);
    return (await response.json()) as Ops[Op]["response"];
  }

  /** Starts a bash script, or without one a shell, and returns the terminal's id. */
  async start(name: string, script?: string, cwd = this.work): Promise<string> {
    return (await this.call("terminal.new", { name, cwd, command: script ? ["bash", "-c", script] : undefined })).id;
  }

  show(terminal: string): Promise<Terminal> {
    return this.call("terminal.show", { terminal });
  }

  async read(terminal: string, all = false): Promise<string> {
    return (await this.call("terminal.read", { terminal, all })).text;
  }

  async status(): Promise<HostStatus> {
    return JSON.parse(await this.cli("host", "status", "--json")) as HostStatus;
  }

  /** Signals the host and returns its pid. Without a host that is 0, which kill takes for the whole process group. */
  async signalHost(signal: NodeJS.Signals): Promise<number> {
    const { pid } = await this.status();
    if (pid <= 1) throw new Error("no host to signal");
    process.kill(pid, signal);
    return pid;
  }
}

/** Starts a host, which is stopped and erased when the current test ends. */
export async function startBerth(options: BerthOptions = {}): Promise<Berth> {
  const berth = new Berth(options);
  onTestFinished(async () => {
    await berth.cli("host", "stop");
    rmSync(berth.root, { recursive: true, force: true, maxRetries: 5 });
  });
  berth.url = await berth.cli("web", "--print");
  return berth;
}
