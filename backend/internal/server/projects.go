package server

import (
	"berth/backend/api"
	"berth/backend/internal/host/caller"
)

func (s *Server) projectRoutes() {
	p, anyone := s.host.Projects, caller.Anyone

	handle(s, api.OpCommands, anyone, p.Commands)
	handle(s, api.OpProjectFile, anyone, p.File)
	handle(s, api.OpTrust, anyone, permitted(s, p.AboutTrust, p.Trust))
	handle(s, api.OpUntrust, anyone, permitted(s, p.AboutUntrust, p.Untrust))
	handle(s, api.OpSetup, anyone, p.Setup)
	handle(s, api.OpSkipSetup, anyone, p.SkipSetup)
	handle(s, api.OpAwaitSetup, anyone, p.AwaitSetup)
	handle(s, api.OpRun, anyone, p.Run)
	handle(s, api.OpStopRun, anyone, p.StopRun)
	handle(s, api.OpCheck, anyone, p.Check)
}
