// Builds the page and the binary that serves it, once for a whole run. BERTH_BIN names one that is built already.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export default function build(): (() => void) | undefined {
  if (process.env.BERTH_BIN) return;
  const frontend = resolve(import.meta.dirname, "../..");
  const folder = mkdtempSync(join(tmpdir(), "berth-bin-"));
  const binary = join(folder, "berth");
  const env = { ...process.env, NODE_ENV: "production" };
  execFileSync("npm", ["run", "build", "--", "--logLevel=warn"], { cwd: frontend, env, stdio: "inherit" });
  execFileSync("go", ["build", "-o", binary, "./backend/cmd/berth"], { cwd: join(frontend, ".."), stdio: "inherit" });
  process.env.BERTH_BIN = binary;
  return () => rmSync(folder, { recursive: true, force: true });
}
