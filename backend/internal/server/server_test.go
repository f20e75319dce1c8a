package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

func request(t *testing.T, b *bt.Berth, method, path, body string, headers ...string) (int, api.Error) {
	t.Helper()
	e, err := b.Client.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r, _ := http.NewRequest(method, e.URL+path, strings.NewReader(body))
	r.Close = true
	r.Header.Set("Authorization", "Bearer "+e.Token)
	r.Header.Set("Expect", "100-continue")
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	var failure api.Error
	data, _ := io.ReadAll(answer.Body)
	_ = json.Unmarshal(data, &failure)
	return answer.StatusCode, failure
}

func TestAWrongTokenOriginOrHostIsRefused(t *testing.T) {
	b := bt.Start(t, "")
	secret, _ := b.Home.Secret()
	forged := strings.Replace(secret.Token(1), ".1.", ".2.", 1)
	for _, route := range [][2]string{{"POST", "/v1/layout.set"}, {"GET", api.EventsPath}, {"GET", api.ViewPath}, {"POST", "/v1/unknown"}} {
		for _, header := range [][]string{
			{"Authorization", ""}, {"Authorization", "Bearer "}, {"Authorization", "Bearer wrong"}, {"Authorization", "Bearer " + forged},
			{"Origin", "http://example.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "http://wails.localhost.example.test"},
			{"Host", "example.test"}, {"Host", "127.0.0.1"},
		} {
			if status, e := request(t, b, route[0], route[1], "1", header...); status != 401 && status != 403 || e.Code != api.CodeUnauthorized {
				t.Errorf("%v with %q: %d %+v", route, header, status, e)
			}
		}
	}
	if layout := bt.Do(t, b.Client, api.OpGetLayout, api.None{}); string(layout) != "null" {
		t.Errorf("a refused request set the layout to %s", layout)
	}
	for _, header := range [][]string{{"Origin", "wails://wails"}, {"Origin", "http://wails.localhost"}, {"Authorization", "Bearer " + secret.Token(1)}} {
		if status, e := request(t, b, "POST", "/v1/terminal.list", "", header...); status != 200 {
			t.Errorf("%q: %d %+v", header, status, e)
		}
	}
}

func TestBadRequestsNameTheirCauseAndChangeNothing(t *testing.T) {
	b := bt.Start(t, "")
	bt.Do(t, b.Client, api.OpSetLayout, json.RawMessage(`{"kept": true}`))
	file, _ := json.Marshal(os.Args[0])
	for _, c := range []struct{ op, body, says string }{
		{"terminal.show", `{"terminal":"7"}`, `no terminal has the id or name "7"`},
		{"terminal.show", `{"terminal":7}`, "not the JSON"},
		{"terminal.new", `{`, "not the JSON"},
		{"terminal.new", `{"command":["no-such-command"]}`, "not on PATH"},
		{"terminal.new", `{"command":[""]}`, "empty"},
		{"terminal.new", `{"command":["a\u0000"]}`, "NUL"},
		{"terminal.new", `{"command":["` + strings.Repeat("a", 2<<20) + `"]}`, "limit of 1 MiB"},
		{"terminal.new", `{"cwd":"relative"}`, "full path"},
		{"terminal.new", `{"cwd":` + string(file[:len(file)-1]) + `-missing"}`, "does not exist"},
		{"terminal.new", `{"cwd":` + string(file) + `}`, "not a folder"},
		{"terminal.new", `{"cols":1,"rows":1}`, "2x2 to 1000x1000"},
		{"terminal.new", `{"cols":99999999,"rows":24}`, "out of range"},
		{"terminal.new", `{"env":["NAME"]}`, "KEY=VALUE"},
		{"terminal.new", `{"name":"a\nb"}`, "control character"},
		{"terminal.new", `{"name":"` + strings.Repeat("n", 257) + `"}`, "limit of 256"},
		{"terminal.wait", `{"terminal":"1"}`, "exactly one"},
		{"terminal.send", `{"text":"` + strings.Repeat("a", 5<<20) + `"}`, "limit of 4 MiB"},
		{"terminal.send", strings.Repeat(" ", 17<<20), "limit of 16 MiB"},
		{"layout.set", `{"a":`, "not JSON"},
		{"layout.set", ``, "not JSON"},
		{"layout.set", `"` + strings.Repeat("a", 1<<20) + `"`, "limit of 1 MiB"},
		{"journal.list", `{"terminal":"nobody"}`, "no terminal"},
		{"terminal.future", `{}`, "berth host restart"},
	} {
		if status, e := request(t, b, "POST", "/v1/"+c.op, c.body); status/100 != 4 || !strings.Contains(e.Message, c.says) {
			t.Errorf("%s %.60s: %d %+v, want %q", c.op, c.body, status, e, c.says)
		}
	}
	rows, layout := bt.Do(t, b.Client, api.OpList, api.None{}), bt.Do(t, b.Client, api.OpGetLayout, api.None{})
	if journal := bt.Do(t, b.Client, api.OpJournal, api.JournalRequest{}); len(rows) != 0 || string(layout) != `{"kept": true}` || len(journal) != 1 {
		t.Errorf("rows %v, layout %s, journal %v", rows, layout, journal)
	}
}

func TestAClientOfAnotherProtocolIsToldWhatToDo(t *testing.T) {
	_, e := request(t, bt.Start(t, ""), "POST", "/v1/terminal.list", "", api.ProtocolHeader, "99")
	if e.Code != api.CodeProtocol || !strings.Contains(e.Message, "99") || !strings.Contains(e.Message, "host restart") {
		t.Errorf("got %+v", e)
	}
}
