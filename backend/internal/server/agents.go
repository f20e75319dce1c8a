package server

func (s *Server) agentRoutes() {}
