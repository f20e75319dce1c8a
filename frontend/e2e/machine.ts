// Another machine for a test: a real sshd, behind a line that can be cut.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { startBerth, type Berth } from "./harness";

export const hasSshd = existsSync("/usr/sbin/sshd");

export interface Far {
  /** Of its keys and configs. */
  folder: string;
  home: string;
  /** Its BERTH_HOME. */
  data: string;
  line(act: "cut" | "mute" | "mend"): Promise<void>;
  /** Runs the CLI on the machine itself. */
  cli(...args: string[]): Promise<string>;
}

/** Starts a Berth whose ssh config has the machine as "there". */
export async function startPair(): Promise<{ berth: Berth; far: Far }> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "berth-far-")));
  const cwd = resolve(import.meta.dirname, "../..");
  const server = spawn("go", ["run", "./backend/internal/testkit/sshd/serve", folder], {
    cwd,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const { config, home } = JSON.parse((await lines.next()).value as string) as { config: string; home: string };
  const data = join(home, ".local/share/berth");
  writeFileSync(join(home, ".bash_profile"), "PS1='far$ '\n");
  writeFileSync(join(home, ".bashrc"), "PS1='far$ '\n");
  const far: Far = {
    folder,
    home,
    data,
    async line(act) {
      server.stdin.write(`${act}\n`);
      await lines.next();
    },
    async cli(...args) {
      const env = { BERTH_HOME: data, HOME: home, PATH: "/usr/bin:/bin" };
      return (
        await promisify(execFile)(resolve(process.env.BERTH_BIN ?? "berth"), args, { env, cwd: home })
      ).stdout.trimEnd();
    },
  };
  onTestFinished(async () => {
    server.stdin.end();
    await once(server, "exit");
    await far.cli("host", "stop");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  // ssh reads the config of the real home, whatever HOME says.
  const berth = await startBerth({
    scripts: { ssh: `exec /usr/bin/ssh -F ~/.ssh/config "$@"` },
    env: { BERTH_LINK_SILENCE: "2s" },
  });
  berth.write(".ssh/config", `Include "${config}"\n`);
  return { berth, far };
}

export async function startConnected(): Promise<{ berth: Berth; far: Far }> {
  const pair = await startPair();
  await pair.berth.cli("machine", "add", "there");
  return pair;
}
