package server

func (s *Server) projectRoutes() {}
