package server

func (s *Server) workspaceRoutes() {}
