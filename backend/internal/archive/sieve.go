package archive

import (
	"iter"
	"math/bits"
	"slices"
)

// A sieve is a Bloom filter with a bit for each byte of text. Every run of 4 bytes and of 8 sets one:
// the short runs serve short searches, and the long ones tell apart texts with the same words.

// marks yields the bit for each such run of text, without regard to the case of ASCII's letters.
func marks[T string | []byte](text T, size uint64) iter.Seq[uint64] {
	const caseBit, scramble = 0x20, 0x9e3779b97f4a7c15
	place := func(run uint64) uint64 {
		run *= scramble
		bit, _ := bits.Mul64((run^run>>32)*scramble, size)
		return bit
	}
	return func(yield func(uint64) bool) {
		var run uint64
		for i := range len(text) {
			run = run<<8 | uint64(text[i]|caseBit)
			if i >= 3 && !yield(place(uint64(uint32(run)))) || i >= 7 && !yield(place(run)) {
				return
			}
		}
	}
}

func newSieve(texts []string) []byte {
	length := 0
	for _, text := range texts {
		length += len(text)
	}
	sieve := make([]byte, max(length/8, 4096))
	for _, text := range texts {
		for bit := range marks(text, 8*uint64(len(sieve))) {
			sieve[bit/8] |= 1 << (bit % 8)
		}
	}
	return sieve
}

// MayHold reports whether the text or the talk may hold one of some literals. Without any, they may.
func (f *File) MayHold(literals [][]byte) bool {
	sieve := f.parts["sieve"]
	return len(literals) == 0 || slices.ContainsFunc(literals, func(literal []byte) bool {
		var b [1]byte
		for bit := range marks(literal, 8*uint64(sieve.Size())) {
			if _, err := sieve.ReadAt(b[:], int64(bit/8)); err == nil && b[0]&(1<<(bit%8)) == 0 {
				return false
			}
		}
		return true
	})
}
