package server

import (
	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/caller"
)

// routes gives each operation its audience, and the service that does it.
func (s *Server) routes() {
	h, anyone := s.host, caller.Anyone

	handle(s, api.OpStatus, anyone, h.Status)
	handle(s, api.OpAnnounce, anyone, h.Announce)
	handle(s, api.OpBundle, anyone, h.Bundle)
	handle(s, api.OpJournal, anyone, h.Entries)
	s.mux.Handle("GET "+api.EventsPath, s.guard(anyone, true, s.serveEvents))
	s.mux.Handle("GET "+api.ViewPath, s.guard(anyone, true, s.serveView))

	handle(s, api.OpSettings, anyone, h.Settings.Get)
	handle(s, api.OpSetSettings, caller.PersonOutside("change the settings"), h.Settings.Set)
	handle(s, api.OpShells, anyone, h.Settings.Shells)
	handle(s, api.OpDismiss, anyone, h.Journal.Dismiss)
	handle(s, api.OpPageError, anyone, h.Journal.PageError)
	handle(s, api.OpReload, anyone, h.Budgets.Reload)
	handle(s, api.OpGetLayout, anyone, h.Layout.Get)
	handle(s, api.OpSetLayout, anyone, h.Layout.Set)

	handle(s, api.OpNew, anyone, h.Terminals.Create)
	handle(s, api.OpList, anyone, h.Terminals.List)
	handle(s, api.OpShow, anyone, h.Terminals.Show)
	handle(s, api.OpSend, anyone, h.Terminals.Send)
	handle(s, api.OpWait, anyone, h.Terminals.Wait)
	handle(s, api.OpResize, anyone, h.Terminals.Resize)
	handle(s, api.OpRename, anyone, h.Terminals.Rename)
	handle(s, api.OpRestart, anyone, h.Terminals.Restart)
	handle(s, api.OpClose, anyone, permitted(s, s.aboutClosing, h.Terminals.Close))
	handle(s, api.OpReopen, anyone, h.Terminals.Reopen)
	handle(s, api.OpIntroduce, anyone, h.Terminals.Introduce)
	handle(s, api.OpUsage, anyone, h.Terminals.Usage)
	handle(s, api.OpSetColors, anyone, h.Terminals.SetColors)
	handle(s, api.OpRemount, anyone, h.Terminals.Remount)

	handle(s, api.OpRead, anyone, h.Scrollback.Read)
	handle(s, api.OpSearch, anyone, h.Scrollback.Search)
	handle(s, api.OpTiles, anyone, h.Scrollback.Tiles)

	handle(s, api.OpAgents, anyone, h.Activity.Agents)
	handle(s, api.OpSetUpAgent, caller.Person("answer for the user whether Berth may write in an agent's folder"), h.Activity.SetUp)
	handle(s, api.OpSetState, anyone, h.Activity.SetState)
	handle(s, api.OpSeen, anyone, h.Activity.Seen)
	handle(s, api.OpResume, anyone, h.Activity.Resume)
	handle(s, api.OpResumeAll, anyone, h.Activity.ResumeAll)
	handle(s, api.OpClaimAlerts, caller.PersonOutside("take alerts"), h.Activity.ClaimAlerts)
	stream(s, api.OpTurns, anyone, h.Activity.Turns)
	handle(s, api.OpTurnsSeen, caller.Person("mark turns as seen"), h.Activity.SeeTurns)
	handle(s, agent.OpReport, caller.Programs, h.Activity.Report)
	handle(s, agent.OpConversation, caller.Programs, h.Activity.Conversation)
	handle(s, agent.OpToken, anyone, h.Activity.Token)

	handle(s, api.OpAsk, anyone, h.Approvals.Ask)
	stream(s, api.OpApprovals, anyone, h.Approvals.List)
	handle(s, api.OpDecide, caller.PersonOutside("decide an approval"), h.Approvals.Decide)
	handle(s, agent.OpCard, caller.Programs, h.Approvals.Card)

	handle(s, api.OpDelegate, anyone, h.Mail.Delegate)
	handle(s, api.OpReply, anyone, h.Mail.Reply)
	stream(s, api.OpMessages, anyone, h.Mail.List)
	handle(s, api.OpAwaitReply, anyone, h.Mail.AwaitReply)
	handle(s, api.OpQueue, anyone, h.Mail.Queue)
	handle(s, api.OpQueueAdd, anyone, permitted(s, s.aboutQueueing, h.Mail.Add))
	handle(s, api.OpQueueChange, anyone, permitted(s, s.aboutChanging, h.Mail.Change))
	handle(s, api.OpQueueCancel, anyone, permitted(s, s.aboutCancelling, h.Mail.Cancel))
	handle(s, api.OpQueueContinue, anyone, permitted(s, s.aboutContinuing, h.Mail.Continue))

	handle(s, api.OpHistory, anyone, h.History.List)
	handle(s, api.OpHistoryRead, anyone, h.History.Read)
	handle(s, api.OpHistorySearch, anyone, h.History.Search)
	handle(s, api.OpHistoryReopen, anyone, h.History.Reopen)
	handle(s, api.OpHistoryForget, anyone, permitted(s, s.aboutForgetting, h.History.Forget))

	s.machineRoutes()
	s.projectRoutes()
	s.repoRoutes()
	s.landingRoutes()
	s.reviewRoutes()

	handle(s, api.OpFolders, anyone, h.Files.CompleteFolder)
	handle(s, api.OpOpenFile, anyone, h.Files.Open)
	handle(s, api.OpEditSettings, anyone, h.Files.EditSettings)
	handle(s, api.OpSavePaste, anyone, h.Files.SavePaste)
	handle(s, api.OpSavePart, caller.Person("upload a file"), h.Files.SavePart)
}
