import type { Extent, Place } from "../api/wire";

const minThumb = 28;

/** A view's scrollbar. It counts lines, since the page does not know how many rows they wrap to. */
export class Scrollbar {
  readonly element = document.createElement("div");
  private readonly thumb = document.createElement("div");
  private drawn = "";
  private height = 0;
  private size = 0;
  private offset = 0;

  /** `dragged` gets the share of the way down, from 0 to 1. */
  constructor(dragged: (share: number) => void) {
    const { element, thumb } = this;
    element.className = "view-scrollbar";
    element.hidden = true;
    element.append(thumb);
    element.onmousedown = (event) => event.preventDefault();
    element.onpointerdown = (down) => {
      if (down.button !== 0) return;
      const { top } = element.getBoundingClientRect();
      const grip = down.target === thumb ? down.clientY - top - this.offset : this.size / 2;
      const move = ({ clientY }: PointerEvent) =>
        dragged(Math.min(Math.max((clientY - top - grip) / Math.max(this.height - this.size, 1), 0), 1));
      element.setPointerCapture(down.pointerId);
      element.onpointermove = move;
      element.onlostpointercapture = () => (element.onpointermove = null);
      if (down.target !== thumb) move(down);
    };
  }

  /** `top` is undefined at the bottom. `height` is in CSS pixels. */
  draw({ first, top: screenTop }: Extent, top: Place | undefined, rows: number, height: number): void {
    const lines = Math.max(screenTop.line - first.line, screenTop.cell > first.cell ? 1 : 0);
    const share = top && lines > 0 ? Math.min(Math.max((top.line - first.line) / lines, 0), 1) : 1;
    this.height = height;
    this.size = Math.round(Math.min(Math.max((height * rows) / (rows + lines), minThumb), height));
    this.offset = Math.round(share * (height - this.size));
    // Output moves the thumb by less than a pixel, mostly, and a style that is set costs a layout.
    const wanted = [lines > 0, !top, this.size, this.offset].join();
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    this.element.hidden = lines <= 0;
    this.element.classList.toggle("scrolled", top !== undefined);
    Object.assign(this.thumb.style, { height: `${this.size}px`, top: `${this.offset}px` });
  }
}
