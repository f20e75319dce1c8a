package agent

import (
	"encoding/json"
	"time"

	"berth/backend/api"
)

// copilotEntry is a line of Copilot CLI's transcript, which has what its hooks leave out.
type copilotEntry struct {
	ID, Type, AgentID string
	Timestamp         time.Time
	Data              struct {
		Content           string
		PermissionRequest *copilotRequest
		Usage             struct{ InputTokens, OutputTokens int64 }
	}
}

type copilotRequest struct{ FullCommandText, FileName, Diff string }

// copilotTurn is how far the last turn of a transcript has come.
type copilotTurn struct {
	at    time.Time // of the last line
	final string
	asked *copilotRequest // the one that has no answer yet
}

func (t *copilotTurn) read(line []byte) {
	var e copilotEntry
	if json.Unmarshal(line, &e) != nil {
		return
	}
	t.at = e.Timestamp
	switch {
	case e.Type == "permission.requested":
		t.asked = e.Data.PermissionRequest
	case e.Type == "permission.completed":
		t.asked = nil
	case e.AgentID != "": // a subagent's
	case e.Type == "user.message":
		t.final = ""
	case e.Type == "assistant.message":
		t.final = e.Data.Content
	}
}

// copilotTime reads a hook's timestamp, which is a text or, in a notification, milliseconds.
func copilotTime(stamp any) (at time.Time) {
	switch stamp := stamp.(type) {
	case float64:
		at = time.UnixMilli(int64(stamp))
	case string:
		at, _ = time.Parse(time.RFC3339, stamp)
	}
	return at
}

func copilotCount(line []byte, t tally) {
	var e copilotEntry
	if json.Unmarshal(line, &e) == nil && e.Type == "session.usage_record" {
		t[e.ID] = api.Tokens{Input: e.Data.Usage.InputTokens, Output: e.Data.Usage.OutputTokens}
	}
}
