package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/archive"
	"berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/loads"
)

// BenchmarkHistory times the command until its first hit, over 1,000 closed terminals of 10,000 lines.
// Only the oldest of them has the needle, and it is the last to be looked at.
func BenchmarkHistory(b *testing.B) {
	berthtest.NeedUnix(b)
	berth := berthtest.Install(b, "")
	if err := os.MkdirAll(berth.Home.History, 0o700); err != nil {
		b.Fatal(err)
	}
	for id := 1; id <= 1000; id++ {
		text := strings.ReplaceAll(string(loads.Plain.Lines(10_000, uint64(id))), "\r", "")
		if id == 1 {
			text += "Needle-7 was found\n"
		}
		closed := api.Closed{ID: strconv.Itoa(id), ClosedAt: time.Now()}
		if _, err := archive.Write(filepath.Join(berth.Home.History, closed.ID+".zip"), closed, archive.Talk{}, text+"The end\n", nil); err != nil {
			b.Fatal(err)
		}
	}
	cat := berth.Must("new", "--", "cat")
	if kept := len(berthtest.JSON[[]api.Closed](berth, "history")); kept != 1000 {
		b.Fatalf("only %d fit in the history", kept)
	}
	for _, c := range []struct {
		name string
		args []string
	}{
		{"in-all", []string{"The end"}},
		{"in-the-oldest", []string{"Needle"}},
		{"ignore-case", []string{"-i", "needle"}},
		{"regex", []string{"--regex", `Needle-\d+`}},
		{"too-short-to-sift", []string{"Nee"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				firstHit(b, berth, c.args)
			}
		})
	}
	b.Run("keys-meanwhile", func(b *testing.B) {
		ctx, stop := context.WithCancel(context.Background())
		search := berth.Command(ctx, "search", "--history", "--regex", `[A-Z][a-z]{5}\W\d`) // which reads every line
		if err := search.Start(); err != nil {
			b.Fatal(err)
		}
		var ms []float64
		for i := 0; b.Loop(); i++ {
			began, text := time.Now(), fmt.Sprintf("key %d.", i)
			berthtest.Do(b, berth.Client, api.OpSend, api.SendRequest{Terminal: cat, Text: text, Enter: true})
			berthtest.WaitText(b, berth.Client, cat, text)
			ms = append(ms, time.Since(began).Seconds()*1e3)
		}
		stop()
		if search.Wait() == nil {
			b.Fatal("the search ended before the keys did")
		}
		b.ReportMetric(slices.Max(ms), "worst-ms")
	})
}

func firstHit(b *testing.B, berth *berthtest.Installed, args []string) {
	ctx, stop := context.WithCancel(context.Background())
	cmd := berth.Command(ctx, append([]string{"search", "--history"}, args...)...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	_, err := bufio.NewReader(out).ReadString('\n')
	stop()
	_ = cmd.Wait()
	if err != nil {
		b.Fatalf("no hit: %v", err)
	}
}
