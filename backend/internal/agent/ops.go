package agent

import "berth/backend/api"

// Operations that only Berth's own binary calls, and so are no part of package api.
const (
	// OpReport carries an Event from a terminal to the host. For an EventAsk it returns what became
	// of the card.
	OpReport api.Op[Event, api.ApprovalStatus] = "agent.report"
	// OpCard gives the calling terminal its card of that key, with all that the person decided.
	OpCard api.Op[Card, api.Approval] = "agent.card"
	// OpConversation gives the calling terminal the Conversation that it may resume.
	OpConversation api.Op[api.None, Conversation] = "agent.conversation"
	// OpToken gives up the user's rights for those of the terminal that has one of these pids.
	OpToken api.Op[[]int, Identity] = "agent.token"
)

// Identity is a program's token, and its terminal's id or "".
type Identity struct {
	Terminal string `json:"terminal"`
	Token    string `json:"token"`
	Agent    bool   `json:"agent"` // the token has an agent's rights
}
