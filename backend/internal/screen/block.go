package screen

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/minio/minlz"
)

// A block holds whole lines, packed, and knows nothing of the width that they were printed at.
// The blanks within a line are stored as spaces.
type block struct {
	first      int64  // the number of its first line
	heads      []byte // per line, three varints: text size, runs size, cells
	text, runs []byte
	lines      int
	compressed bool

	textSize, runsSize int // of a closed block, uncompressed
}

// An openBlock is a block whose last line can still grow.
type openBlock struct {
	block
	headAt, textAt, runsAt int // where the last line starts
	cells                  int // of the last line

	continued bool // the row that followed the last one was wrapped
	// gap says that the last row ended in a blank, which is part of the line
	// unless a wide character wrapped early and left it.
	gap     bool
	covered int // how much of the last line's text has runs
}

// scratch holds the buffers that blocks are compressed and expanded through.
var scratch = sync.Pool{New: func() any { return new(block) }}

func (b *block) end() int64 { return b.first + int64(b.lines) }

// begin starts a new line, which is empty until add.
func (b *openBlock) begin() {
	b.headAt, b.textAt, b.runsAt = len(b.heads), len(b.text), len(b.runs)
	b.cells, b.covered, b.gap = 0, 0, false
	b.lines++
}

// add extends the last line by a row, which it spoils.
func (b *openBlock) add(r *row, continued bool) {
	if b.gap && !isWide(r.cells[0]) {
		b.text = append(b.text, ' ')
		b.cells++
	}
	b.continued, b.gap = continued, continued && r.cells[len(r.cells)-1] == blank
	if b.gap {
		r.blank(len(r.cells)-1, len(r.cells), pen{})
	}
	r.solidify(pick(continued, len(r.cells)-pick(b.gap, 1, 0), r.length()))

	textAt, runsAt := len(b.text), len(b.runs)
	bare := textAt - b.textAt - b.covered
	if bare > 0 {
		b.runs = appendRun(b.runs, bare<<runShift, pen{})
	}
	p := r.pack(b.text, b.runs, maxRowLinks)
	if len(p.runs) == len(b.runs) {
		p.runs = p.runs[:runsAt] // Plain text at a line's end needs no run.
	} else {
		b.covered = len(p.text) - b.textAt
	}
	b.text, b.runs, b.cells = p.text, p.runs, b.cells+p.cells
	b.writeHead()
}

func (b *openBlock) writeHead() {
	heads := binary.AppendUvarint(b.heads[:b.headAt], uint64(len(b.text)-b.textAt))
	heads = binary.AppendUvarint(heads, uint64(len(b.runs)-b.runsAt))
	b.heads = binary.AppendUvarint(heads, uint64(b.cells))
}

// solidify makes spaces of the blanks before end, and leaves those after it only their background.
func (r *row) solidify(end int) {
	if i := bytes.IndexByte(r.cells[:end], blank); i >= 0 {
		for x, c := range r.cells[i:end] {
			if c == blank {
				r.cells[i+x] = ' '
			}
		}
	}
	for x := end; x < r.used; x++ {
		if p := r.pen(x); !p.erasable() {
			r.paint(x, x+1, pen{attr: p.attr & bgMask})
		}
	}
	r.used = max(r.used, end)
}

// last is the last line, valid until the block changes.
func (b *openBlock) last() packed {
	return packed{text: b.text[b.textAt:], runs: b.runs[b.runsAt:], cells: b.cells}
}

// lastAlone returns a block with a copy of the last line, which can grow as it would have here.
func (b *openBlock) lastAlone() openBlock {
	line := b.last()
	alone := openBlock{cells: b.cells, continued: b.continued, gap: b.gap, covered: b.covered}
	alone.block = block{first: b.end() - 1, text: slices.Clone(line.text), runs: slices.Clone(line.runs), lines: 1}
	alone.writeHead()
	return alone
}

// reopen returns the first n lines of an expanded block, in its own buffers. Nothing continues the last.
func (b *block) reopen(n int) openBlock {
	o := openBlock{block: block{first: b.first, lines: n}}
	heads, text, runs := 0, 0, 0
	for range n {
		o.headAt, o.textAt, o.runsAt = heads, text, runs
		textSize, rest := uvarint(b.heads[heads:])
		runsSize, rest := uvarint(rest)
		cells, rest := uvarint(rest)
		heads, text, runs, o.cells = len(b.heads)-len(rest), text+int(textSize), runs+int(runsSize), int(cells)
	}
	o.heads, o.text, o.runs = b.heads[:heads], b.text[:text], b.runs[:runs]
	return o
}

func (b *block) emptied() block {
	return block{heads: b.heads[:0], text: b.text[:0], runs: b.runs[:0]}
}

// cloned returns the block in buffers of its own.
func (b block) cloned() block {
	b.heads, b.text, b.runs = slices.Clone(b.heads), slices.Clone(b.text), slices.Clone(b.runs)
	return b
}

func (b *block) compress() block {
	tmp := scratch.Get().(*block)
	defer scratch.Put(tmp)
	tmp.text, tmp.runs = shrink(tmp.text, b.text), shrink(tmp.runs, b.runs)
	all := slices.Concat(b.heads, tmp.text, tmp.runs)
	i, j := len(b.heads), len(b.heads)+len(tmp.text)
	return block{b.first, all[:i], all[i:j], all[j:], b.lines, true, b.textSize, b.runsSize}
}

// expanded returns the block uncompressed, through tmp's buffers if need be.
func (b block) expanded(tmp *block, withRuns bool) block {
	if b.compressed {
		tmp.text = expand(tmp.text, b.text)
		if b.text, b.compressed = tmp.text, false; withRuns {
			tmp.runs = expand(tmp.runs, b.runs)
			b.runs = tmp.runs
		}
	}
	return b
}

func shrink(buf, data []byte) []byte {
	buf, err := minlz.Encode(buf[:cap(buf)], data, minlz.LevelFastest)
	if err != nil { // Only over 8 MiB, which a block and a line never reach.
		panic("screen: cannot compress scrollback: " + err.Error())
	}
	return buf
}

func expand(buf, data []byte) []byte {
	buf, err := minlz.Decode(buf[:cap(buf)], data)
	if err != nil {
		panic("screen: scrollback is corrupt in memory: " + err.Error())
	}
	return buf
}

// A lineQuery asks for the lines numbered from up to to.
type lineQuery struct {
	from, to  int64
	backwards bool
	withRuns  bool // otherwise they have only their text
}

// each yields the block's share of a query, each line valid until the next.
func (b *block) each(q lineQuery) iter.Seq2[int64, *packed] {
	return func(yield func(int64, *packed) bool) {
		from, to := max(q.from, b.first), min(q.to, b.end())
		if from >= to {
			return
		}
		tmp := scratch.Get().(*block)
		defer scratch.Put(tmp)
		rest := b.expanded(tmp, q.withRuns)
		var p packed
		var held []packed
		for n := b.first; n < to; n++ {
			text, heads := uvarint(rest.heads)
			runs, heads := uvarint(heads)
			cells, heads := uvarint(heads)
			rest.heads, p.cells = heads, int(cells)
			if p.text, rest.text = rest.text[:text], rest.text[text:]; q.withRuns {
				p.runs, rest.runs = rest.runs[:runs], rest.runs[runs:]
			}
			switch {
			case n < from:
			case q.backwards:
				held = append(held, p)
			case !yield(n, &p):
				return
			}
		}
		for i := len(held) - 1; i >= 0; i-- {
			if !yield(from+int64(i), &held[i]) {
				return
			}
		}
	}
}
