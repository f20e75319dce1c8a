// The page's few instances of xterm.js: one for each pane on screen, and some to spare.
import "@xterm/xterm/css/xterm.css";
import "./view.css";
import { Terminal } from "@xterm/xterm";
import { reportError } from "../api/errors";
import type { Reason } from "../api/wire";
import { usePage } from "../state/store";
import { fromCSS } from "./colors";
import { installComposer } from "./composer";
import { installEmulation } from "./emulation";
import { catchParseErrors, openWith } from "./internals";
import { installKeys } from "./keyboard";
import { lookKey, token, viewOptions } from "./look";
import { Painter, type Look } from "./painter";

const maxSpare = 3;

/** Whoever has an instance at the moment. */
export interface Borrower {
  readonly terminal: string;
  draw(): void;
  fail(reason: Reason, error: unknown): void;
}

function lookOf({ options }: Terminal): Look {
  const color = (name: string) => fromCSS(token(name));
  const { fontFamily = "monospace", fontSize = 13, minimumContrastRatio = 1 } = options;
  return { fontFamily, fontSize, contrast: minimumContrastRatio, match: color("match"), found: color("warning") };
}

let fontsLoaded = 0;

/** A part of a font has arrived, and what was drawn without it is out of date. */
export function noteFonts(): void {
  fontsLoaded++;
}

function styleKey(): string {
  return [lookKey(usePage.getState()), devicePixelRatio, fontsLoaded].join();
}

/** An xterm.js, which keeps the screen and encodes keys and the mouse, and the canvas that shows it. */
export class Instance {
  readonly element = document.createElement("div");
  readonly xterm = new Terminal({
    ...viewOptions(),
    // The host holds all that is above the screen.
    scrollback: 0,
    allowProposedApi: true,
    macOptionClickForcesSelection: true,
    rightClickSelectsWord: false,
    scrollbar: { showScrollbar: false },
  });
  readonly painter = new Painter(lookOf(this.xterm));
  borrower: Borrower | undefined;
  private style = styleKey();

  constructor(holder: HTMLElement) {
    const { element, xterm, painter } = this;
    element.className = "view";
    holder.append(element);
    installEmulation(xterm);
    openWith(xterm, element, { cell: () => this.cell, draw: () => this.borrower?.draw() });
    catchParseErrors(xterm, (error) => this.borrower?.fail("exception", error));
    installKeys(xterm, () => this.borrower?.terminal ?? "");
    installComposer(xterm, element);
    xterm.element?.append(painter.canvas);
    painter.canvas.addEventListener("contextrestored", () => {
      painter.restyle(lookOf(xterm));
      this.borrower?.draw();
    });
  }

  /** In CSS pixels. */
  get cell(): { width: number; height: number } {
    const { cell, scale } = this.painter;
    return { width: cell.width / scale, height: cell.height / scale };
  }

  /** Catches up with the settings, the theme, the fonts and the display. */
  restyle(): void {
    if (this.style === styleKey()) return;
    this.style = styleKey();
    this.xterm.options = viewOptions();
    this.painter.restyle(lookOf(this.xterm));
  }

  dispose(): void {
    this.borrower = undefined;
    this.element.remove();
    try {
      this.xterm.dispose();
      this.painter.canvas.width = 0;
    } catch (error) {
      reportError(error);
    }
  }
}

const spare: Instance[] = [];

export function borrow(holder: HTMLElement): Instance {
  const instance = spare.pop();
  if (!instance) return new Instance(holder);
  holder.append(instance.element);
  return instance;
}

/** Takes back an instance that is sound. */
export function giveBack(instance: Instance): void {
  instance.borrower = undefined;
  instance.element.remove();
  if (spare.push(instance) > maxSpare) spare.shift()?.dispose();
}
