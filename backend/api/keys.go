package api

// MaxSenderBytes bounds Keys.Sender.
const MaxSenderBytes = 64

// Keys is numbered input for one run, which may be sent again without being typed twice.
type Keys struct {
	// Run is the Terminal.Run that the person saw as they typed. Keys for any other are dropped.
	Run int `json:"run"`
	// Sender is an id that the viewer makes up, and keeps across reconnects.
	Sender string `json:"sender"`
	// Seq grows with each Keys of that Sender, from 1. It may skip.
	Seq int64 `json:"seq"`
	// Again says that these were sent before, on a connection that ended without an answer.
	Again bool   `json:"again,omitempty"`
	Data  []byte `json:"data"`
}
