package api

import "time"

// Activity is what a terminal's program is doing, and how Berth knows.
type Activity struct {
	Agent       string    `json:"agent"` // "" for a program that is no agent
	State       State     `json:"state"`
	StateSince  time.Time `json:"state_since"`
	StateSource string    `json:"state_source"` // how Berth knows, for a person to read
}
