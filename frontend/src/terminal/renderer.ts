import { WebglAddon } from "@xterm/addon-webgl";
import type { Terminal } from "@xterm/xterm";

/** Switches a view between xterm.js's own DOM renderer and WebGL, and falls back when WebGL fails. */
export class Renderer {
  private webgl: WebglAddon | undefined;

  constructor(
    private readonly xterm: Terminal,
    private readonly lost: (error: unknown) => void,
  ) {}

  useWebGL(): void {
    if (this.webgl) return;
    try {
      this.webgl = new WebglAddon();
      this.webgl.onContextLoss(() => this.useDOM());
      this.xterm.loadAddon(this.webgl);
    } catch {
      this.useDOM();
    }
  }

  useDOM(): void {
    const { webgl } = this;
    if (!webgl) return;
    this.webgl = undefined;
    const canvases = [...(this.xterm.element?.querySelectorAll("canvas") ?? [])];
    try {
      webgl.dispose();
    } catch (error) {
      return this.lost(error);
    }
    // A browser allows about 16 contexts, and counts a dropped one until it is collected.
    for (const canvas of canvases) canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** Drawing threw. */
  failed(error: unknown): void {
    if (this.webgl) this.useDOM();
    else this.lost(error);
  }
}

type Methods = Record<string, (...args: unknown[]) => unknown>;

/**
 * xterm.js parses and draws from timers of its own, where an exception names no view. It has no
 * hook for that, so this wraps the two private entry points of the pinned version.
 */
export function catchAsyncErrors(
  xterm: Terminal,
  failed: { parsing: (error: unknown) => void; drawing: (error: unknown) => void },
): void {
  const core = (xterm as unknown as { _core: { _writeBuffer: Methods; _renderService: Methods } })._core;
  wrap(core._writeBuffer, "_innerWrite", failed.parsing);
  wrap(core._renderService, "_renderRows", failed.drawing);
}

function wrap(owner: Methods, name: string, failed: (error: unknown) => void): void {
  const method = owner[name]!;
  owner[name] = (...args) => {
    try {
      method.apply(owner, args);
    } catch (error) {
      failed(error);
    }
  };
}
