import type { Endpoint } from "./wire";

/** Names this page load to the host, which counts its attaches against the view budget. */
export const pageId = Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) =>
  byte.toString(16).padStart(2, "0"),
).join("");

/** In a browser: the host that served the page. The token leaves the address bar, and so the history. */
export function endpointFromAddress(): Endpoint {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  try {
    if (given) {
      sessionStorage.setItem("token", given);
      history.replaceState(null, "", location.pathname);
    }
    return { url: location.origin, token: sessionStorage.getItem("token") ?? "" };
  } catch {
    // With storage blocked, the address is the only place where the token can survive a reload.
    return { url: location.origin, token: given ?? "" };
  }
}
