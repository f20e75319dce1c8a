package server

func (s *Server) landingRoutes() {}
