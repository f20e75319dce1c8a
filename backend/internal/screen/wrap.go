package screen

import (
	"iter"
	"slices"
)

// fit returns how many bytes of a run's text fit in room cells, and how many cells they take.
func fit(text []byte, room int) (size, cells int) {
	for size < len(text) {
		// The last of the plain characters may have marks.
		if n := printable(text[size:min(len(text), size+room-cells+1)]) - 1; n > 0 {
			size, cells = size+n, cells+n
		}
		n, width := nextCell(text[size:])
		if cells+width > room {
			break
		}
		size, cells = size+n, cells+width
	}
	return size, cells
}

// wrap yields a line's rows at a width, each with the cell at which it starts and
// valid until the next. Coloured blanks after the text are cut at the margin.
func (p *packed) wrap(cols int) iter.Seq2[int, *packed] {
	return func(yield func(int, *packed) bool) {
		if p.cells <= cols {
			yield(0, p)
			return
		}
		var row packed
		var latest *extra
		start, from, to := 0, 0, 0 // the row's first cell, and its part of the text
		note := func(head int, with pen) {
			switch {
			case len(p.runs) == 0:
			case with.extra != nil && with.extra == latest:
				row.runs = appendRun(row.runs, head|runExtra, pen{attr: with.attr})
			default:
				row.runs, latest = appendRun(row.runs, head, with), pick(with.extra != nil, with.extra, latest)
			}
		}
		for run := p.reader(); run.next(); {
			if n := min(run.blanks, cols-row.cells); n > 0 {
				note(n<<runShift|runBlank, run.pen)
				row.cells += n
			}
			for text := run.text; len(text) > 0; {
				size, cells := fit(text, cols-row.cells)
				if size > 0 {
					note(size<<runShift, run.pen)
					text, to, row.cells = text[size:], to+size, row.cells+cells
					continue
				}
				if row.text = p.text[from:to]; !yield(start, &row) {
					return
				}
				start, from, latest = start+row.cells, to, nil
				row = packed{runs: row.runs[:0], wrapped: true}
			}
		}
		row.text = p.text[from:to]
		yield(start, &row)
	}
}

// rowCount is how many rows a line takes at a width.
func (p *packed) rowCount(cols int) (n int) {
	if p.cells <= cols {
		return 1
	}
	for range p.wrap(cols) {
		n++
	}
	return n
}

// A cellCounter turns offsets in a line's text into cells.
type cellCounter struct {
	runs         runReader
	text         []byte
	offset, cell int
}

// cellAt returns the cell that holds the byte of a line's text at offset, and that cell's width.
// It goes on from where it last stopped, so the offsets must not go down.
func (c *cellCounter) cellAt(offset int) (cell, width int) {
	for {
		for len(c.text) == 0 {
			if !c.runs.next() {
				return c.cell, 0
			}
			c.text = c.runs.text
		}
		size, width := nextCell(c.text)
		if c.offset+size > offset {
			return c.cell, width
		}
		c.text, c.offset, c.cell = c.text[size:], c.offset+size, c.cell+width
	}
}

// offsetOf returns how many bytes of a line's text lie wholly before a cell.
func (p *packed) offsetOf(cell int) (offset int) {
	cell = max(min(cell, p.cells), 0)
	for run := p.reader(); run.next(); {
		size, cells := fit(run.text, cell)
		if offset, cell = offset+size, cell-cells; size < len(run.text) {
			break
		}
	}
	return offset
}

// cloned returns the row with runs of its own. The text is still the line's.
func (p *packed) cloned() packed {
	c := *p
	c.runs = slices.Clone(p.runs)
	return c
}
