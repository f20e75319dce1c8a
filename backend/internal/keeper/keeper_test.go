package keeper

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"berth/backend/api"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// connect plays a host, until hangUp plays its crash.
func connect(t *testing.T, k *Keeper) (l *Link, hangUp func()) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell")
	}
	fromHost, toKeeper, _ := os.Pipe()
	fromKeeper, toHost, _ := os.Pipe()
	served := make(chan struct{})
	go func() {
		k.Serve(fromHost, toHost)
		_, _ = fromHost.Close(), toHost.Close()
		close(served)
	}()
	l, err := Dial(fromKeeper, toKeeper)
	if err != nil {
		t.Fatal(err)
	}
	return l, func() {
		_ = l.Flush()
		_ = toKeeper.Close()
		<-served
		<-l.Done()
		_ = fromKeeper.Close()
	}
}

func spawnScript(t *testing.T, l *Link, script string) {
	sh, _ := exec.LookPath("sh")
	if _, err := l.Spawn(1, Spawn{Run: 1, Path: sh, Args: []string{"sh", "-c", script}, Env: os.Environ(), Dir: "/", Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
}

func drain(s *Stream) (all []byte) {
	for data, _ := s.Next(); data != nil; data, _ = s.Next() {
		all = append(all, data...)
		s.Ack(len(data))
	}
	return all
}

func TestAProgramBlocksAtTheBoundAndLosesNoByte(t *testing.T) {
	k := New()
	defer k.Close()
	l, hangUp := connect(t, k)
	spawnScript(t, l, "head -c 10000000 /dev/zero; exit 3")
	hangUp()
	for deadline := time.Now().Add(time.Minute); k.status().Buffered < MaxBuffered && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(100 * time.Millisecond) // time to overshoot, if it were to
	if held := k.status().Buffered; held < MaxBuffered || held > MaxBuffered+chunkSize {
		t.Errorf("the keeper holds %d bytes", held)
	}
	l, hangUp = connect(t, k)
	defer hangUp()
	s := l.Follow(1, 0)
	if got := len(drain(s)); got != 10000000 || s.Exit().Code != 3 || k.status().Programs != 1 {
		t.Errorf("got %d bytes and %+v", got, s.Exit())
	}
}

func TestAReplayedQueryIsNotAnsweredTwice(t *testing.T) {
	k := New()
	defer k.Close()
	l, hangUp := connect(t, k)
	spawnScript(t, l, "stty -echo; printf Q; read a; echo \"$a\"")
	for range 2 { // each host answers, and dies before it acknowledges
		s := l.Follow(1, 0)
		if data, offset := s.Next(); string(data) != "Q" || offset != 0 {
			t.Fatalf("got %q at %d", data, offset)
		}
		s.Reply(1, []byte("answer"))
		hangUp()
		l, hangUp = connect(t, k)
	}
	defer hangUp()
	if err := l.Type(1, api.Keys{Run: 1, Data: []byte("\n")}); err != nil {
		t.Fatal(err)
	}
	if got := string(drain(l.Follow(1, 1))); got != "answer\r\n" {
		t.Errorf("the program read %q", got)
	}
}

func TestANoteWaitsForTheNextHostThatGetsReady(t *testing.T) {
	k := New()
	l, hangUp := connect(t, k)
	if err := l.LeaveNote([]byte("unsaved")); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"unsaved", "unsaved", ""} {
		hangUp()
		if l, hangUp = connect(t, k); string(l.Note) != want {
			t.Errorf("host %d got %q", i, l.Note)
		}
		if i == 1 {
			l.Ready()
		}
	}
	hangUp()
}

func wireBytes(frames ...frame) []byte {
	var b bytes.Buffer
	w := newWire(nil, &b)
	for _, f := range frames {
		_ = w.send(f)
	}
	return b.Bytes()
}

func TestAHostExplainsAKeeperOfAnotherProtocolAndTouchesNoProgram(t *testing.T) {
	var said bytes.Buffer
	_, err := Dial(bytes.NewReader(wireBytes(
		frame{kind: kindProgram, id: 1, payload: encode(Program{ID: 1})},
		frame{kind: kindHello, payload: encode(Hello{Protocol: 99, Version: "9.9"})},
	)), &said)
	if err == nil || !strings.Contains(err.Error(), "protocol 99") || !strings.Contains(err.Error(), "the programs go on") {
		t.Fatalf("got %v", err)
	}
	if want := wireBytes(frame{kind: kindFail, payload: []byte(err.Error())}); !bytes.Equal(said.Bytes(), want) {
		t.Errorf("the host said %q", said.Bytes())
	}
}

func TestTheQueueKeepsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	source := rand.NewChaCha8([32]byte{})
	var q queue
	var model []byte
	for range 500 {
		part := make([]byte, random.IntN(3)*chunkSize/2+random.IntN(3))
		_, _ = source.Read(part)
		q.push(part)
		model = append(model, part...)
		skip := random.IntN(len(model) + 1)
		if got := q.peek(skip); !bytes.HasPrefix(model[skip:], got) || (len(got) == 0) != (skip == len(model)) {
			t.Fatalf("peek(%d) of %d gave %d wrong bytes", skip, len(model), len(got))
		}
		q.drop(skip)
		model = model[skip:]
	}
	if q.drop(len(model)); len(q.chunks) != 0 {
		t.Errorf("an empty queue holds %d chunks", len(q.chunks))
	}
}

// FuzzFrames feeds any bytes to both ends. Whatever is read as frames must encode to the same bytes.
func FuzzFrames(f *testing.F) {
	greeting := frame{kind: kindHello, payload: encode(hello())}
	f.Add(wireBytes(greeting, frame{kindOutput, 1, 0, []byte("hi")}, frame{kindExit, 1, 0, encode(Exit{Code: 1})}, frame{kindResult, 0, 1, []byte("{}")}))
	f.Add(wireBytes(frame{kindFollow, 1, 2, nil}, frame{kindAck, 1, -5, nil}, frame{kindAck, 1, 1 << 62, nil}, frame{kindStatus, 0, 1, nil}))
	f.Add([]byte("\xff\xff\xff\xff" + strings.Repeat("\x00", 17)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again []byte
		harmless := wireBytes() // what is left when nothing may be started or signalled
		for w := newWire(bytes.NewReader(data), nil); ; {
			got, err := w.receive()
			if err != nil {
				break
			}
			again = append(again, wireBytes(got)...)
			switch got.kind {
			case kindSpawn, kindInput, kindKeys, kindReply, kindResize, kindEnd, kindForget:
			default:
				harmless = append(harmless, wireBytes(got)...)
			}
		}
		if !bytes.HasPrefix(data, again) {
			t.Fatalf("%q was read as %q", data, again)
		}

		k := New()
		p := &program{Program: Program{ID: 1}}
		p.room.L = &k.mu
		p.output.push([]byte("some output"))
		k.programs[1] = p
		k.Serve(bytes.NewReader(harmless), io.Discard)
		if p.end() != 11 || p.Start < 0 || p.sent > 11 {
			t.Fatalf("the offsets became %d, %d, %d", p.Start, p.sent, p.end())
		}

		if l, err := Dial(bytes.NewReader(data), io.Discard); err == nil {
			if got := drain(l.Follow(1, 0)); len(got) > len(data) {
				t.Fatalf("%d bytes came of %d", len(got), len(data))
			}
			<-l.Done()
		}
	})
}
