package keeper

import (
	"encoding/json"
	"net"
	"strings"
	"testing"

	"berth/backend/api"
)

func TestTheKeeperRefusesAWrongTokenAndExplainsAnotherProtocol(t *testing.T) {
	for _, c := range []struct {
		request Request
		code    api.Code
		says    string
	}{
		{Request{Protocol: Protocol, Token: "wrong", Op: OpStop}, api.CodeUnauthorized, "token"},
		{Request{Protocol: 99, Token: "right", Op: OpRestart}, api.CodeProtocol, "the programs go on"},
		{Request{Protocol: Protocol, Token: "right", Op: "future"}, api.CodeInvalid, "future"},
	} {
		ours, theirs := net.Pipe()
		go new(Supervisor).answer(theirs, "right", nil)
		var r result
		_, _ = ours.Write(encode(c.request))
		if err := json.NewDecoder(ours).Decode(&r); err != nil || r.Error == nil || r.Error.Code != c.code || !strings.Contains(r.Error.Message, c.says) || r.Status != nil {
			t.Errorf("%+v gave %+v, %v", c.request, r, err)
		}
		_ = ours.Close()
	}
}
