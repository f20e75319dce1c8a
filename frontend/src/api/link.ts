// The page's one way to a host: its operations and its sockets.
import type { Code, Endpoint, Ops } from "./wire";

export const notAnswering = "The host is not answering.";

/** A failed operation. Its message is written for a person. */
export class ApiError extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

/** Whether a call failed for want of its host or its machine, and may be made again when that is back. */
export function isOutage(error: unknown): boolean {
  return error instanceof ApiError && (error.code === "unavailable" || error.code === "unreachable");
}

/** What to tell a person about anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

class Link {
  /** Where the host was last found. */
  private endpoint: Endpoint = { url: "", token: "" };

  pointAt(endpoint: Endpoint): void {
    this.endpoint = endpoint;
  }

  /** Runs one of the host's operations. It rejects with an ApiError, or with the signal's reason. */
  call<Op extends keyof Ops>(op: Op, request: Ops[Op]["request"], signal?: AbortSignal): Promise<Ops[Op]["response"]> {
    return this.callOn("", op, request, signal);
  }

  /** `call` on a machine, for a request that has no id or folder to say where it goes. */
  async callOn<Op extends keyof Ops>(
    machine: string,
    op: Op,
    request: Ops[Op]["request"],
    signal?: AbortSignal,
  ): Promise<Ops[Op]["response"]> {
    const { url, token } = this.endpoint;
    let response: Response;
    let body: string;
    try {
      response = await fetch(`${url}/v1/${op}${machine && `?on=${encodeURIComponent(machine)}`}`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body: JSON.stringify(request),
        signal,
      });
      body = await response.text();
    } catch {
      signal?.throwIfAborted();
      throw new ApiError("unavailable", notAnswering);
    }
    if (!response.ok) throw failure(response.status, body);
    return JSON.parse(body) as Ops[Op]["response"];
  }

  openSocket(path: string, query: Record<string, string> = {}): WebSocket {
    const { url, token } = this.endpoint;
    const socket = new WebSocket(`${url.replace(/^http/, "ws")}${path}?${new URLSearchParams({ ...query, token })}`);
    socket.binaryType = "arraybuffer";
    return socket;
  }
}

function failure(status: number, body: string): ApiError {
  try {
    const { code, message } = JSON.parse(body) as { code: Code; message: string };
    return new ApiError(code, message);
  } catch {
    return new ApiError("failed", `The host answered ${status}: ${body.slice(0, 200)}`);
  }
}

export const host = new Link();
