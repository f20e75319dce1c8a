package server

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"berth/backend/internal/host/caller"
)

func brokenOperation(http.ResponseWriter, *http.Request) error { panic("a bug") }

func TestAPanicInARequestEndsTheProcessWithItsStack(t *testing.T) {
	if os.Getenv("PANIC_IN_A_REQUEST") != "" {
		s := &Server{token: "token"}
		web := httptest.NewServer(s.guard(caller.Anyone, false, brokenOperation))
		defer web.Close()
		if answer, err := http.Get(web.URL + "?token=token"); err == nil {
			_ = answer.Body.Close()
		}
		return
	}
	child := exec.Command(os.Args[0], "-test.run", t.Name())
	child.Env = append(os.Environ(), "PANIC_IN_A_REQUEST=1")
	out, err := child.CombinedOutput()
	if err == nil || !strings.Contains(string(out), "panic: a bug") || !strings.Contains(string(out), "brokenOperation") {
		t.Errorf("it ended with %v:\n%s", err, out)
	}
}
