/** A name that no other page, and no other load of this one, comes up with. */
export function uniqueKey(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
