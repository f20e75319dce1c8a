// A program's arguments on one line. Quotes keep a word together, and a backslash is only itself, as in a Windows path.

export function splitWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export function joinWords(words: string[] = []): string {
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : `"${word.replaceAll('"', `"'"'"`)}"`)).join(" ");
}
