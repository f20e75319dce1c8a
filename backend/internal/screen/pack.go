package screen

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

// A packed row is its text, which a search reads as it is, and its runs.
type packed struct {
	text    []byte // up to the last character, with spaces for blanks
	runs    []byte // empty if the text has no blanks and the default pen
	cells   int    // how many cells the runs cover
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
	solid := !r.rich && bytes.IndexByte(r.cells[:end], blank) < 0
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
	for p.cells = r.used; p.cells > end && r.pen(p.cells-1) == (pen{}); {
		p.cells--
	}
	cells := r.cells[:p.cells]
	var latest extra
	for x := 0; x < len(cells); {
		pen, from, flags := r.pen(x), x, 0
		x = r.penEnd(x, len(cells))
		size := 0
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
			if size = -len(text); r.unicode {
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
	}
	p.text, p.runs = text, runs
	return p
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
		r.text, r.restText = r.restText, nil
		return len(r.text) > 0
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
			if text[0] < utf8.RuneSelf {
				n := printable(text)
				x += copy(r.cells[x:], text[:n])
				text = text[n:]
				continue
			}
			c, n := utf8.DecodeRune(text)
			text = text[n:]
			if w := runeWidth(c); w == 0 {
				r.mark(x, c)
			} else {
				r.put(x, c, w)
				x += w
			}
		}
		r.paint(from, x, run.pen)
	}
}
