// Runs cases through xterm.js: one JSON case a line in, one description out.
// describe() must agree, word for word, with describe in oracle_test.go.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';

const frontend = new URL('../../../../frontend/', import.meta.url);
const { Terminal } = createRequire(frontend)('@xterm/headless');
const source = readFileSync(new URL('src/terminal/widths.ts', frontend), 'utf8');
const { widths } = await import(`data:text/javascript,${encodeURIComponent(source.replaceAll(': number', ''))}`);

// Describing needs state that the public API does not show.
function pen(a) {
  const color = (word) => {
    const kind = (word >> 24) & 3;
    return kind && ((word & (kind === 3 ? 0xffffff : 0xff)) << 2) | kind;
  };
  const styles = [a.isBold(), a.isDim(), a.isItalic(), a.isBlink(), a.isInverse(), a.isInvisible(),
    a.isStrikethrough(), a.isOverline(), a.isProtected()].map((on) => +!!on).join('');
  const id = a.hasExtendedAttrs() && a.extended.urlId;
  if (id) { // A link hides the underline's style.
    return `${color(a.fg)},${color(a.bg)},${styles},link`;
  }
  const underline = a.getUnderlineStyle() || +!!a.isUnderline();
  const tint = underline && a.hasExtendedAttrs() && a.extended.underlineColor !== 0x3ffffff && color(a.extended.underlineColor);
  return `${color(a.fg)},${color(a.bg)},${styles},${underline},${+tint}`;
}

function describeBuffer(term, b, out) {
  const cell = term.buffer.active.getNullCell();
  for (let y = 0; y < b.lines.length; y++) {
    const line = b.lines.get(y);
    let text = line.isWrapped && term.rows > 1 ? '~' : '|';
    let last = '';
    for (let x = 0; x < term.cols; x++) {
      line.loadCell(x, cell);
      const now = pen(cell);
      if (now !== last) text += `{${(last = now)}}`;
      text += cell.getWidth() === 0 ? `<${cell.getChars()}` : cell.getChars() || '∅';
    }
    out.push(text);
  }
  const tabs = [...Array(term.cols).keys()].filter((x) => b.tabs[x]);
  out.push(`region ${b.scrollTop} ${b.scrollBottom} tabs [${tabs.join(' ')}]`);
}

function describe(term) {
  const core = term._core;
  const { normal, alt, active } = core.buffers;
  const out = [];
  describeBuffer(term, normal, out);
  if (active === alt) describeBuffer(term, alt, out);
  const m = term.modes;
  const dec = core.coreService.decPrivateModes;
  const mouse = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 }[m.mouseTrackingMode];
  const encoding = { DEFAULT: 0, SGR: 1006, SGR_PIXELS: 1016 }[core.mouseStateService.activeEncoding];
  const style = dec.cursorStyle ? { block: 2, underline: 4, bar: 6 }[dec.cursorStyle] - dec.cursorBlink : 0;
  out.push(`cursor ${active.x} ${active.y} pen ${pen(core._inputHandler.getAttrData())}`);
  out.push(['modes', m.insertMode, term.options.convertEol, m.originMode, m.wraparoundMode, m.reverseWraparoundMode,
    m.applicationCursorKeysMode, m.applicationKeypadMode, m.bracketedPasteMode, m.sendFocusMode,
    core.coreService.isCursorHidden, m.synchronizedOutputMode, mouse, encoding, style, term.options.cursorBlink,
    core.coreService.kittyKeyboard.flags].join(' '));
  return out.join('\n');
}

for await (const line of createInterface({ input: process.stdin })) {
  const { Cols: cols, Rows: rows, Steps } = JSON.parse(line);
  const term = new Terminal({ cols, rows, scrollback: 0, allowProposedApi: true, logLevel: 'off',
    vtExtensions: { kittyKeyboard: true }, quirks: { allowSetCursorBlink: true } });
  term.unicode.register(widths);
  term.unicode.activeVersion = widths.version;
  const result = { State: '', Replies: '' };
  term.onData((data) => (result.Replies += data));
  try {
    for (const step of Steps) {
      if (step.Cols) term.resize(step.Cols, step.Rows);
      if (step.Data) term._core._inputHandler.parse(Buffer.from(step.Data, 'base64'));
    }
    result.State = describe(term);
  } catch (error) {
    result.State = `xterm.js threw: ${error.stack}`;
  }
  term.dispose();
  console.log(JSON.stringify(result));
}
