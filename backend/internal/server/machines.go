package server

import (
	"context"
	"fmt"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
)

func (s *Server) machineRoutes() {
	machines, anyone := s.host.Machines, caller.Anyone
	handle(s, api.OpMachines, anyone, machines.List)
	handle(s, api.OpAnswer, caller.Person("log in for the user"), machines.Answer)
	handle(s, api.OpAddMachine, anyone, permitted(s, func(_ context.Context, r *api.AddMachineRequest) (string, error) {
		r.Env = nil // by which it could have ssh run anything
		return fmt.Sprintf("Add the machine %s, and put Berth there?\n\nssh %s", r.Name, strings.Join(r.Args, " ")), nil
	}, machines.Add))
	handle(s, api.OpConnectMachine, anyone, permitted(s, func(_ context.Context, r *api.MachineRef) (string, error) {
		r.Env = nil
		return "Connect to " + r.Name + " now?", nil
	}, machines.Connect))
	handle(s, api.OpRemoveMachine, anyone, permitted(s, func(_ context.Context, r *api.MachineRef) (string, error) {
		return "Forget the machine " + r.Name + "?", nil
	}, machines.Remove))
	handle(s, api.OpAllowMachine, anyone, permitted(s, func(_ context.Context, r *api.AllowMachineRequest) (string, error) {
		if !r.Agents {
			return "Keep every agent here from reaching " + r.Name + "?", nil
		}
		return "Let every agent here reach " + r.Name + ", and run programs there?", nil
	}, machines.Allow))
	handle(s, api.OpForward, anyone, permitted(s, func(_ context.Context, r *api.ForwardRequest) (string, error) {
		return fmt.Sprintf("Open port %d of %s to the programs of this machine?", r.Port, r.Name), nil
	}, machines.Forward))
	handle(s, api.OpStopForward, anyone, permitted(s, func(_ context.Context, r *api.ForwardRequest) (string, error) {
		return fmt.Sprintf("Stop forwarding port %d of %s?", r.Port, r.Name), nil
	}, machines.StopForward))
	handle(s, api.OpKnownHosts, caller.Person("read the user's ssh config through Berth"), machines.KnownHosts)
	handle(s, api.OpKeepScreen, caller.PersonOutside("say what the user has seen"), machines.KeepScreen)
	handle(s, api.OpLastScreen, caller.PersonOutside("read what the user has seen"), machines.LastScreen)
	handle(s, api.OpUpload, caller.Person("upload a file"), machines.Upload)
	handle(s, api.OpMachineBundles, anyone, machines.Bundles)
	// The machine's own host knows each route's audience.
	s.mux.Handle(api.OnPath+"{machine}/{op}", s.guard(anyone, true, s.passOn))
}
