package link

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"berth/backend/internal/clip"
)

// envAskpass tells a berth that ssh has started it to ask a question, and where to take that.
const envAskpass = "BERTH_ASKPASS"

type question struct {
	Token  string `json:"token"`
	Text   string `json:"text"`
	Secret bool   `json:"secret"`
}

// asker takes the questions of one ssh, for as long as that is logging in.
type asker struct {
	listener net.Listener
	token    string
}

func listenForPrompts() (asker, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		err = fmt.Errorf("cannot listen for ssh's questions: %w", err)
	}
	return asker{l, rand.Text()}, err
}

func (a asker) close() { _ = a.listener.Close() }

func (a asker) env(berth string) []string {
	return []string{"SSH_ASKPASS=" + berth, "SSH_ASKPASS_REQUIRE=force", envAskpass + "=" + a.listener.Addr().String() + " " + a.token}
}

// serve returns after close.
func (a asker) serve(ask func(text string, secret bool) (answer string, answered bool)) {
	var asking sync.WaitGroup
	defer asking.Wait()
	for conn, err := a.listener.Accept(); err == nil; conn, err = a.listener.Accept() {
		asking.Go(func() {
			defer conn.Close()
			var q question
			_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
			if json.NewDecoder(io.LimitReader(conn, 64<<10)).Decode(&q) != nil || subtle.ConstantTimeCompare([]byte(q.Token), []byte(a.token)) != 1 {
				return
			}
			if answer, answered := ask(clip.Marked(q.Text, maxWords), q.Secret); answered {
				_ = json.NewEncoder(conn).Encode(answer) // ssh has gone
			}
		})
	}
}

// IsAskpass reports whether ssh has started this process, with those arguments, to ask a question.
func IsAskpass(args []string) bool { return len(args) == 1 && os.Getenv(envAskpass) != "" }

// Askpass has the person asked, and prints their answer for ssh. Without one it does not return until
// ssh has been ended, since ssh takes a failure for an empty password.
func Askpass(text string, stdout io.Writer) error {
	kind := os.Getenv("SSH_ASKPASS_PROMPT")
	if kind == "none" { // it only tells, as of a key that is to be touched
		return nil
	}
	address, token, _ := strings.Cut(os.Getenv(envAskpass), " ")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	var answer string
	secret := kind != "confirm" && !strings.Contains(text, "(yes/no")
	if err = json.NewEncoder(conn).Encode(question{token, text, secret}); err == nil {
		err = json.NewDecoder(conn).Decode(&answer)
	}
	if err != nil {
		time.Sleep(2 * time.Second)
		return err
	}
	_, err = fmt.Fprintln(stdout, answer)
	return err
}
