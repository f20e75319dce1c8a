package screen

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/minio/minlz"
)

// blockSize is how many bytes of packed rows close a block.
const blockSize = 32 << 10

// history is the scrollback: packed rows in blocks, oldest first.
//
// A block is compressed when it closes, except in a flood, where it would be
// dropped again at once: when more than limit rows have come since the last
// compact, blocks stay raw and their buffers go round.
type history struct {
	blocks []block
	open   block
	spare  block
	skip   int // rows of the first block that are already dropped
	rows   int
	limit  int
	burst  int // rows pushed since the last compact
}

type block struct {
	heads      []byte // per row, three varints: text size, runs size, cells and flags
	text, runs []byte
	rows       int
	compressed bool

	textSize, runsSize int // of a closed block, uncompressed
}

// scratch holds the buffers that blocks are compressed and expanded through.
var scratch = sync.Pool{New: func() any { return new(block) }}

func (h *history) clear() { *h = history{limit: h.limit, burst: h.burst} }

func (h *history) push(r *row) {
	if h.limit > 0 {
		p := r.pack(h.open.text, h.open.runs, maxRowLinks)
		h.commit(&p)
	}
}

func (h *history) pushPacked(p packed) {
	p.text, p.runs = append(h.open.text, p.text...), append(h.open.runs, p.runs...)
	h.commit(&p)
}

// commit takes a row whose text and runs extend those of the open block.
func (h *history) commit(p *packed) {
	b := &h.open
	flags := p.cells << 2
	if p.wrapped {
		flags |= 1
	}
	if p.odd {
		flags |= 2
	}
	heads := binary.AppendUvarint(b.heads, uint64(len(p.text)-len(b.text)))
	heads = binary.AppendUvarint(heads, uint64(len(p.runs)-len(b.runs)))
	b.heads = binary.AppendUvarint(heads, uint64(flags))
	b.text, b.runs = p.text, p.runs
	b.rows++
	h.rows++
	h.burst++
	if len(b.heads)+len(b.text)+len(b.runs) >= blockSize {
		b.textSize, b.runsSize = len(b.text), len(b.runs)
		if h.burst <= h.limit {
			h.blocks = append(h.blocks, b.compress())
			*b = b.emptied()
		} else {
			h.blocks = append(h.blocks, *b)
			*b, h.spare = h.spare, block{}
		}
	}
	if h.rows > h.limit {
		h.trim(1)
	}
}

// trim drops the n oldest rows.
func (h *history) trim(n int) {
	h.rows -= n
	h.skip += n
	for len(h.blocks) > 0 && h.skip >= h.blocks[0].rows {
		first := &h.blocks[0]
		if h.skip -= first.rows; !first.compressed {
			h.spare = first.emptied()
		}
		h.blocks = slices.Delete(h.blocks, 0, 1)
	}
}

func (h *history) compact() {
	for i := range h.blocks {
		if b := &h.blocks[i]; !b.compressed {
			*b = b.compress()
		}
	}
	if h.burst > h.limit/8 {
		b := &h.open
		b.heads, b.text, b.runs = slices.Clone(b.heads), slices.Clone(b.text), slices.Clone(b.runs)
	}
	h.spare, h.burst = block{}, 0
}

// paintedSize is about how many bytes a snapshot of the rows takes. Growing its
// buffer by steps would take several times longer than filling it.
func (h *history) paintedSize() int {
	text, runs := len(h.open.text), len(h.open.runs)
	for _, b := range h.blocks {
		text, runs = text+b.textSize, runs+b.runsSize
	}
	return 2*h.rows + text + runs*7/2
}

func (b *block) emptied() block {
	return block{heads: b.heads[:0], text: b.text[:0], runs: b.runs[:0]}
}

func (b *block) compress() block {
	tmp := scratch.Get().(*block)
	defer scratch.Put(tmp)
	tmp.text, tmp.runs = shrink(tmp.text, b.text), shrink(tmp.runs, b.runs)
	all := slices.Concat(b.heads, tmp.text, tmp.runs)
	i, j := len(b.heads), len(b.heads)+len(tmp.text)
	return block{all[:i], all[i:j], all[j:], b.rows, true, b.textSize, b.runsSize}
}

func shrink(buf, data []byte) []byte {
	buf, err := minlz.Encode(buf[:cap(buf)], data, minlz.LevelFastest)
	if err != nil { // Only over 8 MiB, which a block and a row never come near.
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

// all yields every row, oldest first, each valid until the next. Without
// withRuns they have only their text.
func (h *history) all(withRuns bool) iter.Seq[*packed] {
	return func(yield func(*packed) bool) {
		tmp := scratch.Get().(*block)
		defer scratch.Put(tmp)
		var p packed
		skip := h.skip
		for i := 0; i <= len(h.blocks); i++ {
			b := h.open
			if i < len(h.blocks) {
				b = h.blocks[i]
			}
			if b.compressed {
				tmp.text = expand(tmp.text, b.text)
				if b.text = tmp.text; withRuns {
					tmp.runs = expand(tmp.runs, b.runs)
					b.runs = tmp.runs
				}
			}
			for range b.rows {
				text, rest := uvarint(b.heads)
				runs, rest := uvarint(rest)
				flags, rest := uvarint(rest)
				b.heads = rest
				p.cells, p.wrapped, p.odd = int(flags>>2), flags&1 != 0, flags&2 != 0
				if p.text, b.text = b.text[:text], b.text[text:]; withRuns {
					p.runs, b.runs = b.runs[:runs], b.runs[runs:]
				}
				if skip > 0 {
					skip--
				} else if !yield(&p) {
					return
				}
			}
		}
	}
}
