import type { Machine } from "../../api/wire";
import { splitWords } from "../settings/words";

/** A failure that the person must mend, as Berth does not try again by itself. */
export function needsPerson({ status, retry_at, reason }: Machine): boolean {
  return status === "unreachable" && !retry_at && !["network", "silent", "ended", undefined].includes(reason);
}

/** The arguments of an ssh command as it is typed, with or without the word "ssh". */
export function sshArguments(typed: string): string[] {
  const words = splitWords(typed);
  return words[0] === "ssh" && words.length > 1 ? words.slice(1) : words;
}

/** The options of ssh that take the next word. */
const takesValue = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/;

/** A name for the machine that those arguments lead to. */
export function suggestName(args: string[]): string {
  const destination = args.find((word, i) => !word.startsWith("-") && !takesValue.test(args[i - 1] ?? "")) ?? "";
  const host = destination.replace(/^ssh:\/\/(.*?)(:\d+)?$/, "$1").replace(/^.*@/, "");
  const name = /^[\d.]+$/.test(host) ? host : (host.split(".")[0] ?? "");
  return name
    .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
    .replace(/^[.-]+/, "")
    .slice(0, 64);
}
