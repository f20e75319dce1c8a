import { startBerth, type BerthOptions } from "./harness";
import { makeShop } from "./repository";

/** Stands in for an agent that is free at once. What is typed into it goes to the file "typed" in HOME. */
const freeAgent = `berth state done --text "Ready in $(basename "$PWD")"; echo ready; exec cat >> "$HOME/typed"`;

/** A host with two agents, and a repository with `toml` as its berth.toml. */
export async function startShop(toml = "", { scripts, ...options }: BerthOptions = {}) {
  const berth = await startBerth({ scripts: { claude: freeAgent, codex: freeAgent, ...scripts }, ...options });
  berth.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  if (toml) berth.write("shop/berth.toml", toml);
  const shop = makeShop(berth);
  const agent = (worktree: string, more: { attempts?: string; agent?: string; name?: string } = {}) =>
    berth.call("terminal.new", { cwd: shop, agent: "claude", name: worktree, worktree, ...more });
  return { berth, shop, agent };
}
