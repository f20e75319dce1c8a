package keeper

import (
	"bytes"
	"testing"
	"time"

	"berth/backend/api"
)

func TestCtrlCReachesAProgramWhoseQueriesHaveFilledItsInput(t *testing.T) {
	for _, c := range []struct {
		name, modes string
		replies     int
	}{
		{"the keeper's queue is full", "-icanon", 5000},
		{"only the kernel's is", "-icanon", 8},
		{"by lines", "icanon", 5000},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := New()
			defer k.Close()
			l, hangUp := connect(t, k)
			defer hangUp()
			spawnScript(t, l, "stty -echo "+c.modes+`; trap 'read a; echo "got $a"; exit' INT; printf Q; while :; do sleep 0.05; done`)
			s := l.Follow(1, 0)
			s.Next()
			s.Ack(1)
			reply := bytes.Repeat([]byte("answer \n"), 128)
			for i := range c.replies {
				s.Reply(int64(i+1), reply)
				if err := l.Flush(); err != nil {
					t.Fatal(err)
				}
			}
			for c.replies > 8 && l.Type(1, api.Keys{Run: 1, Data: []byte("x")}) == nil {
				continue // to the brim
			}
			if err := l.Type(1, api.Keys{Run: 1, Data: []byte(ctrlC)}); err != nil {
				t.Fatal(err)
			}
			next := api.Keys{Run: 1, Data: []byte("next\n")}
			for deadline := time.Now().Add(time.Minute); l.Type(1, next) != nil; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("Ctrl+C made no room for more keys")
				}
			}
			if got := drain(s); !bytes.HasSuffix(got, []byte("got next\r\n")) {
				t.Errorf("the program said %q", got)
			}
		})
	}
}
