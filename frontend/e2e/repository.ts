import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import type { Turn } from "../src/api/wire";
import type { Berth } from "./harness";

export function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd: folder, env, encoding: "utf8" }).trim();
}

export function commitAll(folder: string, message: string): void {
  git(folder, "add", "-A");
  git(folder, "commit", "-qm", message);
}

export const cart = `package shop

import "errors"

// Total adds up a cart, in cents.
func Total(prices []int) (int, error) {
	if len(prices) == 0 {
		return 0, errors.New("the cart is empty")
	}
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum, nil
}
`;

/** Makes a repository with one commit and an ignored .env, and returns its folder. */
export function makeShop(berth: Berth): string {
  berth.write("shop/cart/cart.go", cart);
  berth.write("shop/.gitignore", ".env\n");
  berth.write("shop/.env", "KEY=1\n");
  const shop = join(berth.work, "shop");
  git(shop, "init", "-qb", "main");
  commitAll(shop, "Begin");
  return shop;
}

/** Stands in for an agent: it writes its last argument to a file named for it, and waits. */
export const idleAgent = `for last; do :; done; printf %s "$last" > "$HOME/$(basename "$0").prompt"; echo ready; cat`;

/** Has a terminal take a turn, in which a shell command changes the files. */
export async function takeTurn(berth: Berth, terminal: string, prompt: string, command: string): Promise<Turn> {
  const turns = () => berth.call("turn.list", { terminal });
  const { length } = await turns();
  await berth.cli("send", terminal, "--enter", `berth state working --text '${prompt}'; ${command}; berth state done`);
  const isKnown = (turn?: Turn) => !!turn?.ended_at && (turn.checkpoint.total > 0 || !!turn.checkpoint.missing);
  await expect.poll(async () => isKnown((await turns())[length])).toBe(true);
  return (await turns())[length]!;
}
