package screen

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

// A packed row or line is its text, which a search reads as it is, and its runs.
// Within a run nextCell finds the cells, so a run ends wherever it would err.
type packed struct {
	text    []byte // up to the last character, with spaces for blanks
	runs    []byte // text beyond them has no blanks and the default pen
	cells   int    // how many it takes
	wrapped bool
	odd     bool // some blank has a pen that erasing cannot give
}

// A run is stored as a varint of its size above these flags, a varint of its
// attr and, with runNewExtra, the extra.
const (
	runBlank    = 1 << iota // the size counts blanks, not bytes of text
	runExtra                // it has the row's latest extra
	runNewExtra             // which follows
	runShift    = iota
)

// maxRowLinks bounds the bytes of links kept with one row of scrollback; any
// further links lose their target.
const maxRowLinks = 2 * maxLink

// pack appends the row to text and runs. It returns them whole in p.
func (r *row) pack(text, runs []byte, linkBytes int) (p packed) {
	end := r.length()
	p.wrapped, p.cells = r.wrapped, end
	solid := !r.rich && !r.loose && bytes.IndexByte(r.cells[:end], blank) < 0
	if solid && r.styled && !r.unicode && end == r.used {
		p.text, p.runs = append(text, r.cells[:end]...), appendRuns(runs, r.attrs[:end])
		return p
	}
	if solid && !r.styled {
		if p.runs = runs; r.unicode {
			p.text = r.appendText(text, 0, end)
		} else {
			p.text = append(text, r.cells[:end]...)
		}
		return p
	}
	p.cells = r.usedEnd()
	cells := r.cells[:p.cells]
	var latest extra
	for x := 0; x < len(cells); {
		pen, from, flags := r.pen(x), x, 0
		x = r.penEnd(x, len(cells))
		size := 0
		var marks string // of an unwidened cell, which take a run of their own
		if cells[from] == blank {
			for size = 1; from+size < x && cells[from+size] == blank; {
				size++
			}
			x, flags = from+size, runBlank
			p.odd = p.odd || !pen.erasable()
			text = r.appendText(text, from, min(x, end))
		} else {
			if i := bytes.IndexByte(cells[from:x], blank); i >= 0 {
				x = from + i
			}
			for i := from; r.loose && i < x; i++ {
				if i > from && r.seam(i) {
					x = i
				} else if r.unwidened(i) {
					x, marks = i+1, r.marks[i]
				}
			}
			if size = -len(text) - len(marks); r.unicode {
				text = r.appendText(text, from, x)
			} else {
				text = append(text, cells[from:x]...)
			}
			size += len(text)
		}
		if pen.extra != nil {
			if flags |= runExtra; *pen.extra != latest {
				latest, flags = *pen.extra, flags|runNewExtra
			}
		}
		runs = binary.AppendUvarint(runs, uint64(size<<runShift|flags))
		runs = binary.AppendUvarint(runs, uint64(pen.attr))
		if flags&runNewExtra != 0 {
			link := latest.link
			if linkBytes -= len(link); linkBytes < 0 {
				link = ""
			}
			runs = binary.AppendUvarint(runs, uint64(latest.underline))
			runs = append(binary.AppendUvarint(runs, uint64(len(link))), link...)
		}
		if marks != "" {
			runs = binary.AppendUvarint(runs, uint64(len(marks)<<runShift|flags&runExtra))
			runs = binary.AppendUvarint(runs, uint64(pen.attr))
		}
	}
	p.text, p.runs = text, runs
	return p
}

// appendRun appends one run, with its extra in full.
func appendRun(runs []byte, head int, p pen) []byte {
	runs = binary.AppendUvarint(runs, uint64(head|pick(p.extra != nil, runExtra|runNewExtra, 0)))
	if runs = binary.AppendUvarint(runs, uint64(p.attr)); p.extra == nil {
		return runs
	}
	runs = binary.AppendUvarint(runs, uint64(p.extra.underline))
	return append(binary.AppendUvarint(runs, uint64(len(p.extra.link))), p.extra.link...)
}

// appendRuns appends the runs of cells that are a byte each and have no extras.
func appendRuns(runs []byte, attrs []attr) []byte {
	for x := 0; x < len(attrs); {
		from, a := x, attrs[x]
		for x++; x < len(attrs) && attrs[x] == a; {
			x++
		}
		runs = binary.AppendUvarint(runs, uint64(x-from)<<runShift)
		runs = binary.AppendUvarint(runs, uint64(a))
	}
	return runs
}

// penEnd returns where the pen of cell x ends, at the latest at limit.
func (r *row) penEnd(x, limit int) int {
	if r.styled {
		a := r.attrs[x]
		for i, b := range r.attrs[x:limit] {
			if b != a {
				limit = x + i
				break
			}
		}
	}
	if r.rich {
		for i, e := range r.extras[x:limit] {
			if e != r.extras[x] {
				return x + i
			}
		}
	}
	return limit
}

// uvarint takes a varint off data that this package wrote.
func uvarint(b []byte) (uint64, []byte) {
	var v uint64
	for i := 0; ; i++ {
		if v |= uint64(b[i]&0x7f) << (7 * i & 63); b[i] < 0x80 {
			return v, b[i+1:]
		}
	}
}

// A runReader steps through a packed row. After next, either blanks or text is set.
type runReader struct {
	pen    pen
	blanks int
	text   []byte

	restText, restRuns []byte
	latest             pen
}

func (p *packed) reader() runReader { return runReader{restText: p.text, restRuns: p.runs} }

func (r *runReader) next() bool {
	if len(r.restRuns) == 0 {
		if len(r.restText) == 0 {
			return false
		}
		r.pen, r.blanks, r.text, r.restText = pen{}, 0, r.restText, nil
		return true
	}
	head, b := uvarint(r.restRuns)
	a, b := uvarint(b)
	r.pen = pen{attr: attr(a)}
	if head&runNewExtra != 0 {
		var underline, n uint64
		underline, b = uvarint(b)
		n, b = uvarint(b)
		r.latest.setMore(extra{color(underline), string(b[:n])})
		b = b[n:]
	}
	if head&runExtra != 0 {
		r.pen.extra = r.latest.extra
	}
	size := int(head >> runShift)
	if head&runBlank != 0 {
		r.blanks, r.text = size, nil
	} else {
		r.blanks, r.text = 0, r.restText[:size]
	}
	r.restRuns, r.restText = b, r.restText[min(size, len(r.restText)):]
	return true
}

// unpack makes r, which must be wide enough, the row that p was packed from.
func (r *row) unpack(p *packed) {
	r.reset(0)
	r.wrapped = p.wrapped
	x := 0
	for run := p.reader(); run.next(); {
		from := x
		x += run.blanks
		for text := run.text; len(text) > 0; {
			// The last of the plain characters may have marks.
			if n := printable(text) - 1; n > 0 {
				x += copy(r.cells[x:], text[:n])
				text = text[n:]
			}
			size, width := nextCell(text)
			r.putCell(x, text[:size], width)
			x, text = x+width, text[size:]
		}
		r.paint(from, x, run.pen)
	}
}

// putCell stores what nextCell measured. Text of no width joins the cell before x.
func (r *row) putCell(x int, text []byte, width int) {
	if width == 0 {
		r.loose = true
		for _, m := range string(text) {
			r.mark(x, m)
		}
		return
	}
	base, size := utf8.DecodeRune(text)
	own := runeWidth(base)
	r.put(x, base, own)
	for _, m := range string(text[size:]) {
		r.mark(x+own, m)
	}
	if own < width {
		r.widen(x)
	}
}
