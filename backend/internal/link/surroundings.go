package link

import (
	"encoding/json"

	"berth/backend/api"
)

// Surround returns an operation's request with s and path in the place of its caller's surroundings and PATH.
// One end takes the caller's out, and the other puts in its own: of an environment, only --env crosses a link.
func Surround(op string, request []byte, s api.Surroundings, path string) []byte {
	var fields map[string]json.RawMessage
	if op == string(api.OpSetLayout) || json.Unmarshal(request, &fields) != nil || fields == nil {
		return request // a layout is stored unread, and the host says what is wrong with anything else
	}
	set := func(name string, value any) { fields[name], _ = json.Marshal(value) }
	switch _, hasCaller := fields["caller"]; {
	case op == string(api.OpIntroduce):
		set("env", s.Env)
		set("umask", s.Umask)
	case hasCaller || op == string(api.OpNew):
		set("caller", s)
		set("path", path)
	default:
		return request
	}
	request, _ = json.Marshal(fields)
	return request
}
