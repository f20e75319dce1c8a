package server

func (s *Server) panelRoutes() {}
