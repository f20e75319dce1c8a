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
