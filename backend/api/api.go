// Package api is the host's wire contract: its operations, their JSON types and their limits.
//
// Every operation is "POST /v1/<name>" with a JSON body and "Authorization: Bearer <token>". A
// failure has a status of 400 or more and an [Error] as its body. Two WebSockets carry what is
// live: [EventsPath] and [ViewPath]. They take the token as the query parameter "token".
package api

//go:generate go run berth/backend/internal/tsgen . ../../frontend/src/api/wire.ts

// Version is the release that this binary was built from. Packaging stamps it in.
var Version = "dev"

// Protocol changes only when a client and a host can no longer understand each other.
const Protocol = 1

// Headers that accompany an operation.
const (
	// ProtocolHeader carries each side's Protocol. A client may leave it out.
	ProtocolHeader = "Berth-Protocol"
	// NoticeHeader on a request asks for the warnings that no command has printed yet. The response
	// carries each, URL-escaped, under the same name.
	NoticeHeader = "Berth-Notice"
)

// Op names an operation, and ties it to its request and its response.
type Op[Request, Response any] string

// Topic names a value that the events socket keeps up to date.
type Topic[Value any] string

// None is the request or response of an operation that has none.
type None struct{}

// Limits on what a client may ask for.
const (
	MaxTerminals    = 1000
	MinSize         = 2 // columns or rows
	MaxCols         = 1000
	MaxRows         = 1000
	MaxNameBytes    = 256
	MaxCommandBytes = 1 << 20 // arguments and environment together
	MaxLayoutBytes  = 1 << 20
	MaxInputBytes   = 4 << 20 // one send, and all that waits for one program
	MaxRequestBytes = 16 << 20
)
