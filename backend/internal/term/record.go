package term

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"berth/backend/api"
)

// An output file is a run of records, each of which says where it stands, so that damage costs only
// the records that it touches:
//
//	magic(4) header-crc(4) payload-crc(4) length(4) run(4) offset(8) cols(2) rows(2) flags(1) payload
//
// Numbers are big-endian. Replaying the payloads at their sizes rebuilds the screen.
const (
	recordMagic = "\xffBO1" // its last byte is the format's version
	headerSize  = 33
	maxRecord   = 64 << 10

	flagCheckpoint = 1 // the payload redraws earlier output, and is no part of the run's own
)

var crcTable = crc32.MakeTable(crc32.Castagnoli)

// position is how far a screen has got: offset bytes into a run's output.
type position struct {
	run    int
	offset int64
}

func (p position) before(q position) bool {
	return p.run < q.run || p.run == q.run && p.offset < q.offset
}

type record struct {
	position   // after the payload
	cols, rows int
	checkpoint bool
	payload    []byte
}

// appendTo encodes r, as several records if it is a long checkpoint.
func (r record) appendTo(dst []byte) []byte {
	for rest := r.payload; ; {
		part := rest[:min(len(rest), maxRecord)]
		rest = rest[len(part):]
		start := len(dst)
		dst = append(dst, recordMagic+"\x00\x00\x00\x00"...)
		dst = binary.BigEndian.AppendUint32(dst, crc32.Checksum(part, crcTable))
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(part)))
		dst = binary.BigEndian.AppendUint32(dst, uint32(r.run))
		offset, flags := r.offset-int64(len(rest)), byte(0)
		if r.checkpoint {
			offset, flags = r.offset, flagCheckpoint
		}
		dst = binary.BigEndian.AppendUint64(dst, uint64(offset))
		dst = binary.BigEndian.AppendUint16(dst, uint16(r.cols))
		dst = binary.BigEndian.AppendUint16(dst, uint16(r.rows))
		dst = append(dst, flags)
		binary.BigEndian.PutUint32(dst[start+4:], crc32.Checksum(dst[start+8:], crcTable))
		dst = append(dst, part...)
		if len(rest) == 0 {
			return dst
		}
	}
}

// decode reads the record at the start of data, and returns its length, or 0 if there is none.
// If data ends within the record, it is torn, and holds what there is.
func decode(data []byte) (r record, n int, torn bool) {
	if len(data) < headerSize || string(data[:4]) != recordMagic ||
		binary.BigEndian.Uint32(data[4:]) != crc32.Checksum(data[8:headerSize], crcTable) {
		return r, 0, false
	}
	size := int(binary.BigEndian.Uint32(data[12:]))
	r.run = int(binary.BigEndian.Uint32(data[16:]))
	r.offset = int64(binary.BigEndian.Uint64(data[20:]))
	r.cols, r.rows = int(binary.BigEndian.Uint16(data[28:])), int(binary.BigEndian.Uint16(data[30:]))
	r.checkpoint = data[32]&flagCheckpoint != 0
	if size > maxRecord || r.offset < 0 || r.cols < api.MinSize || r.cols > api.MaxCols || r.rows < api.MinSize || r.rows > api.MaxRows {
		return r, 0, false
	}
	r.payload = data[headerSize:min(len(data), headerSize+size)]
	if missing := size - len(r.payload); missing > 0 {
		if !r.checkpoint {
			r.offset = max(r.offset-int64(missing), 0)
		}
		return r, len(data), true
	}
	if binary.BigEndian.Uint32(data[8:]) != crc32.Checksum(r.payload, crcTable) {
		return r, 0, false
	}
	return r, headerSize + size, false
}

// damage is what is wrong with an output file.
type damage int

const (
	whole   damage = iota
	cutOff         // it ends within a record, as when the host is killed in a write
	garbled        // some of it is no record
)

// scan calls each for every record that can be read.
func scan(data []byte, each func(record)) damage {
	found := whole
	for len(data) > 0 {
		r, n, torn := decode(data)
		switch {
		case n > 0:
			each(r)
			if torn {
				found = max(found, cutOff)
			}
		case len(data) < headerSize:
			return max(found, cutOff)
		default:
			found = garbled
			if n = 1 + bytes.Index(data[1:], []byte(recordMagic)); n == 0 {
				return garbled
			}
		}
		data = data[n:]
	}
	return found
}
