package server

import "berth/backend/api"

func (s *Server) panelRoutes() {
	handle(s, api.OpPageError, s.host.PageError)
	handle(s, api.OpSavePaste, s.host.SavePaste)
	handle(s, api.OpSearch, s.host.Search)
	handle(s, api.OpTiles, s.host.Tiles)
	handle(s, api.OpBundle, s.host.Bundle)
}
