package api

import "encoding/json"

// Operations on the layout.
const (
	// OpGetLayout gives null until a layout is set.
	OpGetLayout Op[None, json.RawMessage] = "layout.get"
	// OpSetLayout stores its whole body, unread.
	OpSetLayout Op[json.RawMessage, None] = "layout.set"
)

// Topics of the layout.
const (
	TopicLayout Topic[json.RawMessage] = "layout"
)
