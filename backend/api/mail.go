package api

import (
	"strings"
	"time"
)

// Operations on messages.
const (
	OpDelegate Op[DelegateRequest, Message]   = "message.delegate"
	OpReply    Op[ReplyRequest, Message]      = "message.reply"
	OpMessages Op[MessagesRequest, []Message] = "message.list"
	// OpAwaitReply waits for the reply that is threaded under a delegation, which is then not
	// typed into its sender too.
	OpAwaitReply Op[AwaitRequest, Message] = "message.await"
)

// Topics of messages.
const (
	// TopicMessages is a number that changes whenever a message does.
	TopicMessages Topic[int64] = "messages"
)

// Limits on messages.
const (
	MaxTextBytes = 64 << 10 // of one approval or message
	MaxKeyBytes  = 256
	MaxMailbox   = 100 // messages that wait to be typed into one agent
)

// CheckText says why an approval or a message cannot have a text and a key, if it cannot.
func CheckText(text, key string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return Errorf(CodeInvalid, "the text is empty")
	case len(text) > MaxTextBytes:
		return Errorf(CodeInvalid, "a text of %d bytes is over the limit of 64 KiB: put it in a file, and name that", len(text))
	}
	return CheckKey(key)
}

// CheckKey says why a text cannot be a request's key, if it cannot.
func CheckKey(key string) error {
	if len(key) > MaxKeyBytes {
		return Errorf(CodeInvalid, "a key of %d bytes is over the limit of %d", len(key), MaxKeyBytes)
	}
	return nil
}

// Message is a delegation or a reply. From or To is "" for a person, and may name a closed terminal.
type Message struct {
	ID      string    `json:"id" machine:"ref"`
	From    string    `json:"from" machine:"ref"`
	To      string    `json:"to" machine:"ref"`
	Text    string    `json:"text"`
	Thread  *string   `json:"thread" machine:"ref"` // the delegation that it answers
	At      time.Time `json:"at"`
	Reply   bool      `json:"reply"`   // threaded or not
	Queued  bool      `json:"queued"`  // it waits for its agent to be idle, with an empty prompt
	Pending bool      `json:"pending"` // a delegation that waits for its first reply
	// FromProgram says that an empty From is no person, but a program outside any terminal.
	FromProgram bool `json:"from_program,omitempty"`
	// Abroad is the sender as NAME:ID, where that is a terminal of another machine.
	Abroad string `json:"abroad,omitempty"`
	// Outcome is set if the turn that a delegation began has ended badly, and so without a reply.
	Outcome Outcome `json:"outcome,omitempty"`
}

// DelegateRequest hands work to a terminal. From is by default the caller's terminal, or a person.
type DelegateRequest struct {
	From string `json:"from,omitempty"`
	To   string `json:"to" machine:"ref"`
	Text string `json:"text"`
	Key  string `json:"key,omitempty"` // makes the request safe to repeat
	// Abroad is set by the host of a sender on another machine: see Message.
	Abroad string `json:"abroad,omitempty"`
}

// ReplyRequest answers the delegation To, or else the oldest that is pending for From.
type ReplyRequest struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty" machine:"ref"`
	Text string `json:"text"`
	Key  string `json:"key,omitempty"` // makes the request safe to repeat
}

// MessagesRequest selects messages, which come oldest first.
type MessagesRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"` // only those from or to it
	Limit    int    `json:"limit,omitempty"`                  // only the newest so many
	// After and First take the list in parts: at most First of the messages after the id After.
	After string `json:"after,omitempty" machine:"ref"`
	First int    `json:"first,omitempty"`
}

// AwaitRequest waits for the reply to the delegation ID. It times out too when the delegation is
// no longer pending.
type AwaitRequest struct {
	ID      string   `json:"id" machine:"ref"`
	Timeout Duration `json:"timeout,omitempty"`
}
