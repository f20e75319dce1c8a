package client

import (
	"os"
	"slices"
	"unicode/utf8"

	"berth/backend/api"
	"berth/backend/internal/launch"
)

// Surroundings returns this process's, for a terminal to take after. JSON can carry only UTF-8.
func Surroundings() *api.Surroundings {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return !utf8.ValidString(pair) })
	return &api.Surroundings{Env: env, Umask: launch.Umask()}
}

// introduced returns a request with this process's surroundings, if it is for a terminal and has none.
// A client that runs in a terminal, or only watches a host that is another's, gives none unasked.
func (c *Client) introduced(request any) any {
	if r, isNew := request.(api.NewRequest); isNew && r.Caller == nil && c.options.Token == "" && !c.options.NoStart {
		r.Caller = Surroundings()
		return r
	}
	return request
}
