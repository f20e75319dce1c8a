package server

import "berth/backend/api"

func (s *Server) routes() {
	h := s.host
	handle(s, api.OpNew, h.New)
	handle(s, api.OpList, h.List)
	handle(s, api.OpShow, h.Show)
	handle(s, api.OpSend, h.Send)
	handle(s, api.OpRead, h.Read)
	handle(s, api.OpWait, h.Wait)
	handle(s, api.OpResize, h.Resize)
	handle(s, api.OpRename, h.Rename)
	handle(s, api.OpRestart, h.Restart)
	handle(s, api.OpClose, h.CloseTerminal)
	handle(s, api.OpReopen, h.Reopen)
	handle(s, api.OpUsage, h.Usage)
	handle(s, api.OpSetColors, h.SetColors)

	handle(s, api.OpRemount, h.Remount)
	handle(s, api.OpReload, h.Reload)
	handle(s, api.OpGetLayout, h.Layout)
	handle(s, api.OpSetLayout, h.SetLayout)
	handle(s, api.OpJournal, h.Journal)
	handle(s, api.OpStatus, h.Status)
	handle(s, api.OpDismiss, h.Dismiss)

	s.agentRoutes()
	s.workspaceRoutes()
	s.panelRoutes()

	s.mux.Handle("GET "+api.EventsPath, s.guard(true, s.serveEvents))
	s.mux.Handle("GET "+api.ViewPath, s.guard(true, s.serveView))
}
