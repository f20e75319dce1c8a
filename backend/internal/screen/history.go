package screen

import (
	"iter"
	"slices"
	"sort"
)

const (
	// blockSize is how many bytes of packed lines close a block.
	blockSize = 32 << 10

	// A line that would outgrow either of these goes on as a new one.
	maxLineText = 1 << 20
	maxLineRuns = 4 << 20

	// The scrollback takes at most bytesPerLine for each line of its limit, before compression.
	bytesPerLine    = 2 << 10
	minHistoryBytes = 16 << 20
	maxHistoryBytes = 1 << 30

	// maxRawBytes is how much of a flood may stay uncompressed.
	maxRawBytes = 8 << 20
)

// history is the scrollback: numbered lines in blocks, oldest first. The open
// block has the last line, if there is any.
//
// A block is compressed when it closes, except in a flood, where it would be
// dropped again at once: when more than limit lines have come since the last
// compact, blocks stay raw and their buffers go round.
type history struct {
	blocks []block
	open   openBlock
	spare  block
	first  int64 // the oldest line kept; the first block may hold older ones
	size   int   // of the closed blocks, uncompressed
	limit  int
	lent   int // lines over the limit, which a smaller window pushed off the screen
	burst  int // lines pushed since the last compact
}

// end is the number that the next line takes.
func (h *history) end() int64 { return h.open.end() }

func (h *history) count() int { return int(h.end() - h.first) }

// joins reports whether r, as the screen's first row, continues the last line.
func (h *history) joins(r *row) bool { return r.wrapped && h.open.continued && h.count() > 0 }

// restart drops every line, and numbers the next one n.
func (h *history) restart(n int64) {
	*h = history{limit: h.limit, burst: h.burst, first: n}
	h.open.first = n
}

// push takes a row off the screen, and spoils it. continued says that the next row is wrapped.
func (h *history) push(r *row, continued bool) {
	b := &h.open
	if h.limit == 0 {
		if !continued {
			h.first++
			b.first++
		}
		return
	}
	if !h.joins(r) || b.lineIsFull(r) {
		if len(b.heads)+len(b.text)+len(b.runs) >= blockSize {
			h.closeBlock()
		}
		b.begin()
		h.burst++
	}
	b.add(r, continued)
	if h.count() > h.limit+h.lent {
		h.trim(h.first + 1)
	}
}

func (b *openBlock) lineIsFull(next *row) bool {
	room := maxLineText - (len(b.text) - b.textAt)
	mayOverflow := room < len(next.cells)*(maxMarkBytes+4)
	return mayOverflow && len(next.appendText(nil, 0, next.length())) > room || room < 0 || len(b.runs)-b.runsAt > maxLineRuns
}

func (h *history) closeBlock() {
	b := &h.open.block
	next := b.end()
	b.textSize, b.runsSize = len(b.text), len(b.runs)
	h.size += b.textSize + b.runsSize
	if h.burst <= h.limit || h.size > maxRawBytes {
		h.blocks = append(h.blocks, b.compress())
		*b = b.emptied()
	} else {
		h.blocks = append(h.blocks, *b)
		*b, h.spare = h.spare, block{}
	}
	b.first = next
	h.trimToBytes()
}

func (h *history) trimToBytes() {
	for h.size > max(min(h.limit, maxHistoryBytes/bytesPerLine)*bytesPerLine, minHistoryBytes) {
		h.trim(max(h.blocks[0].end(), h.first))
	}
}

// trim drops the lines before first.
func (h *history) trim(first int64) {
	h.first = first
	for len(h.blocks) > 0 && h.blocks[0].end() <= first {
		oldest := &h.blocks[0]
		if h.size -= oldest.textSize + oldest.runsSize; !oldest.compressed {
			h.spare = oldest.emptied()
		}
		*oldest = block{}
		h.blocks = h.blocks[1:]
	}
}

func (h *history) setLimit(lines int) {
	if lines == h.limit {
		return
	}
	if h.limit, h.lent = lines, 0; lines == 0 {
		h.restart(h.end())
	} else if h.count() > lines {
		h.trim(h.end() - int64(lines))
	}
	h.trimToBytes()
}

// truncate drops the lines from n on, and gives their numbers to the next ones.
func (h *history) truncate(n int64) {
	if n <= h.first {
		h.restart(n)
		return
	}
	if n >= h.end() {
		h.open.continued = false
		return
	}
	last := h.open.block
	for last.first >= n {
		last = h.blocks[len(h.blocks)-1]
		h.blocks = slices.Delete(h.blocks, len(h.blocks)-1, len(h.blocks))
		h.size -= last.textSize + last.runsSize
	}
	if last.compressed {
		last = last.expanded(new(block), true)
		last.heads = slices.Clone(last.heads) // A frozen copy may share the compressed block.
	}
	h.open = last.reopen(int(n - last.first))
}

// pop takes the last line out.
func (h *history) pop() packed {
	line := h.open.lastAlone()
	h.truncate(line.first)
	return line.last()
}

func (h *history) compact() {
	for i := range h.blocks {
		if b := &h.blocks[i]; !b.compressed {
			*b = b.compress()
		}
	}
	if h.burst > h.limit/8 || cap(h.open.text)+cap(h.open.runs) > 4*blockSize {
		h.open.block = h.open.cloned()
	}
	h.spare, h.burst = block{}, 0
}

// frozen returns a copy that shares only compressed blocks, which never change.
func (h history) frozen() history {
	h.blocks, h.open.block, h.spare = slices.Clone(h.blocks), h.open.cloned(), block{}
	for i, b := range h.blocks {
		if !b.compressed {
			h.blocks[i] = b.cloned()
		}
	}
	return h
}

// paintedSize is about how many bytes a snapshot of the lines takes. Growing its
// buffer by steps would take several times longer than filling it.
func (h *history) paintedSize() int {
	text, runs := len(h.open.text), len(h.open.runs)
	for _, b := range h.blocks {
		text, runs = text+b.textSize, runs+b.runsSize
	}
	return 2*h.count() + text + runs*7/2
}

// each yields lines with their numbers, each valid until the next.
func (h *history) each(q lineQuery) iter.Seq2[int64, *packed] {
	return func(yield func(int64, *packed) bool) {
		q.from = max(q.from, h.first)
		from := sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].end() > q.from })
		to := sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].end() >= q.to })
		for step := 0; step <= to-from; step++ {
			b := &h.open.block
			if i := pick(q.backwards, to-step, from+step); i < len(h.blocks) {
				b = &h.blocks[i]
			}
			for n, line := range b.each(q) {
				if !yield(n, line) {
					return
				}
			}
		}
	}
}
