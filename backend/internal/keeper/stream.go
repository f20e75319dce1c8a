package keeper

import "sync"

// Stream is one run's output, for one reader.
type Stream struct {
	link  *Link
	id    int64
	begun chan struct{}
	begin func()

	mu      sync.Mutex
	arrived sync.Cond
	output  queue
	offset  int64 // of the queue's first byte
	ended   bool
	exit    *Exit
}

// Follow asks for a program's output from offset, which is at least its Start.
func (l *Link) Follow(id, offset int64) *Stream {
	s := &Stream{link: l, id: id, offset: offset, begun: make(chan struct{})}
	s.begin = sync.OnceFunc(func() { close(s.begun) })
	s.arrived.L = &s.mu
	l.mu.Lock()
	if l.streams == nil {
		s.finish(nil)
	} else {
		l.streams[id] = s
	}
	l.mu.Unlock()
	l.tell(kindFollow, id, offset, nil)
	return s
}

func (s *Stream) push(offset int64, p []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.output.size == 0 {
		s.offset = offset
	}
	s.output.push(p)
	s.begin()
	s.arrived.Signal()
}

func (s *Stream) finish(exit *Exit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.ended, s.exit = true, exit
		s.begin()
		s.arrived.Signal()
	}
}

// Begun is closed once the first Next would not wait.
func (s *Stream) Begun() <-chan struct{} { return s.begun }

// Next waits for output, which is valid until Ack. At the end it returns none.
func (s *Stream) Next() (data []byte, offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.output.size == 0 && !s.ended {
		s.arrived.Wait()
	}
	return s.output.peek(0), s.offset
}

// Exit is how the program ended, once Next is done. It is nil if the stream was cut short.
func (s *Stream) Exit() *Exit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.exit
}

// Ack says that the next n bytes are safe, and lets the keeper drop them.
func (s *Stream) Ack(n int) {
	s.mu.Lock()
	s.output.drop(n)
	s.offset += int64(n)
	offset := s.offset
	s.mu.Unlock()
	s.link.tell(kindAck, s.id, offset, nil)
}

// Reply answers the query that ends at offset, unless an earlier host did. data must not
// change afterwards.
func (s *Stream) Reply(offset int64, data []byte) { s.link.tell(kindReply, s.id, offset, data) }

// Close cuts the stream short, after what has arrived.
func (s *Stream) Close() {
	s.link.mu.Lock()
	if s.link.streams[s.id] == s {
		delete(s.link.streams, s.id)
	}
	s.link.mu.Unlock()
	s.finish(nil)
}
