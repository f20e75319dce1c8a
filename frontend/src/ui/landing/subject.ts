import { stemOf } from "../newagent/plan";

const maxLength = 72;

/**
 * A branch that New agent has named is a prompt cut short, and makes a poor commit message. This gives
 * that prompt's first sentence, or nothing if the branch is named after none of them.
 */
export function subjectOf(branch: string, prompts: string[]): string | undefined {
  const prompt = prompts.find((text) => `${branch}-`.startsWith(`${stemOf(text)}-`));
  if (!prompt) return undefined;
  const [sentence = ""] = prompt.trim().split(/\n|\.$|\.\s+(?=\p{Lu})|\.\s*\n/u);
  const [first = "", ...rest] = sentence.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const letters = [first.toUpperCase(), ...rest];
  if (letters.length <= maxLength) return letters.join("");
  return `${letters
    .slice(0, maxLength - 1)
    .join("")
    .replace(/,? \S*$/, "")}…`;
}
