package screen

import (
	"regexp"
	"runtime"
	"slices"
	"testing"

	"berth/backend/internal/testkit/loads"
)

func BenchmarkWrite(b *testing.B) {
	for _, load := range loads.All {
		b.Run(load.Name, func(b *testing.B) {
			data := load.Bytes(4 << 20)
			s, out := New(loads.Cols, loads.Rows, 10000), Output{Forward: true}
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				for chunk := range slices.Chunk(data, 64<<10) {
					out.View = out.View[:0]
					s.Write(chunk, &out)
				}
			}
		})
	}
}

// full returns a screen with all its scrollback, coloured if i is odd.
func full(i int) *Screen {
	s := New(loads.Cols, loads.Rows, 10000)
	s.Write(pick(i%2 == 0, loads.Plain, loads.Colour).Lines(10000+loads.Rows, uint64(i)), nil)
	s.Compact()
	return s
}

func BenchmarkSnapshot(b *testing.B) {
	for i, name := range []string{"plain", "colour"} {
		b.Run(name, func(b *testing.B) {
			s := full(i)
			var dst []byte
			for b.Loop() {
				dst = s.Snapshot(dst[:0], true)
			}
		})
	}
}

func BenchmarkResize(b *testing.B) {
	s := full(1)
	for i := 0; b.Loop(); i++ {
		s.Resize(pick(i%2 == 0, 100, loads.Cols), loads.Rows)
	}
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

func BenchmarkSearch50(b *testing.B) {
	before := liveHeap()
	screens := make([]*Screen, 50)
	for i := range screens {
		screens[i] = full(i)
	}
	held := liveHeap() - before
	for name, m := range map[string]Matcher{
		"literal":  Literal("socket exploded"),
		"any-case": Regexp(regexp.MustCompile(`(?i)socket exploded`)),
		"regexp":   Regexp(regexp.MustCompile(`id=dead\w+ (timeout|retry)`)),
		"either":   Regexp(regexp.MustCompile(`panic|fatal`)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, s := range screens {
					s.Search(m, 100)
				}
			}
			b.ReportMetric(held, "MB-held")
		})
	}
}
