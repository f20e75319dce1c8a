package keeper

import "sync"

const chunkSize = 64 << 10

type chunk [chunkSize]byte

// Chunks are shared, so that an idle terminal holds none.
var chunks = sync.Pool{New: func() any { return new(chunk) }}

// queue is a first-in, first-out run of bytes.
type queue struct {
	chunks []*chunk
	head   int // where the first byte is in the first chunk
	size   int
}

func (q *queue) push(p []byte) {
	for len(p) > 0 {
		end := q.head + q.size
		if end == len(q.chunks)*chunkSize {
			q.chunks = append(q.chunks, chunks.Get().(*chunk))
		}
		n := copy(q.chunks[end/chunkSize][end%chunkSize:], p)
		q.size += n
		p = p[n:]
	}
}

// peek returns some of the bytes after the first skip. They stay put until they are dropped.
func (q *queue) peek(skip int) []byte {
	if skip >= q.size {
		return nil
	}
	at := q.head + skip
	part := q.chunks[at/chunkSize][at%chunkSize:]
	return part[:min(len(part), q.size-skip)]
}

// copyTo fills dst with the bytes after the first skip, as far as they go.
func (q *queue) copyTo(dst []byte, skip int) (n int) {
	for n < len(dst) && skip+n < q.size {
		n += copy(dst[n:], q.peek(skip+n))
	}
	return n
}

func (q *queue) drop(n int) {
	q.head += n
	q.size -= n
	for len(q.chunks) > 0 && (q.head >= chunkSize || q.size == 0) {
		chunks.Put(q.chunks[0])
		last := copy(q.chunks, q.chunks[1:])
		q.chunks[last] = nil
		q.chunks = q.chunks[:last]
		q.head -= chunkSize
	}
	if q.size == 0 {
		q.head = 0
	}
}
