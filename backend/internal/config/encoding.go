package config

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// encoding is how a file was saved, so that it can be saved the same way again.
type encoding struct {
	utf16 byteOrder // nil for UTF-8
	mark  bool
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// decode returns data as UTF-8, without a byte order mark. TOML begins with ASCII and never holds
// a NUL, so a NUL in the first two bytes means UTF-16.
func decode(data []byte) ([]byte, encoding) {
	var enc encoding
	switch {
	case len(data) < 2 || len(data)%2 != 0:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		enc.utf16 = binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		enc.utf16 = binary.BigEndian
	}
	if enc.utf16 != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = enc.utf16.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data, enc.mark = bytes.CutPrefix(data, []byte(byteOrderMark))
	return data, enc
}

func (enc encoding) encode(text []byte) []byte {
	if enc.mark {
		text = append([]byte(byteOrderMark), text...)
	}
	if enc.utf16 == nil {
		return text
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(string(text))) {
		data = enc.utf16.AppendUint16(data, unit)
	}
	return data
}
