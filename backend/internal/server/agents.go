package server

import (
	"berth/backend/api"
	"berth/backend/internal/agent"
)

func (s *Server) agentRoutes() {
	h := s.host
	handle(s, api.OpAgents, h.Agents)
	handle(s, api.OpSetUpAgent, h.SetUpAgent)
	handle(s, api.OpSetState, h.SetState)
	handle(s, api.OpSeen, h.Seen)
	handle(s, api.OpResume, h.Resume)
	handle(s, api.OpResumeAll, h.ResumeAll)
	handle(s, api.OpClaimAlerts, h.ClaimAlerts)
	handle(s, api.OpAsk, h.Ask)
	handle(s, api.OpApprovals, h.Approvals)
	handle(s, api.OpDecide, h.Decide)
	handle(s, api.OpDelegate, h.Delegate)
	handle(s, api.OpReply, h.Reply)
	handle(s, api.OpMessages, h.Messages)
	handle(s, api.OpAwaitReply, h.AwaitReply)
	handle(s, agent.OpReport, h.Report)
	handle(s, agent.OpConversation, h.Conversation)
	handle(s, agent.OpToken, h.Token)
}
