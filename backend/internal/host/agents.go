package host

import (
	"berth/backend/api"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// agentsState is what the host holds of agents as a whole.
type agentsState struct{}

// agentState is what the host holds of one terminal's agent.
type agentState struct{}

// startAgents runs after the rows are restored, before any output is heard of.
func (h *Host) startAgents() error { return nil }

// stopAgents runs without the mutex, after the host has closed and even if it never started.
func (h *Host) stopAgents() {}

// agentsPrepare runs without the mutex, before a new terminal's command is looked for.
func (h *Host) agentsPrepare(*api.NewRequest) error { return nil }

// agentsLaunch may change what a run starts with. The request is nil for all runs but the first.
func (h *Host) agentsLaunch(*terminal, *api.NewRequest, *plan) error { return nil }

func (h *Host) agentsStarted(*terminal)                     {}
func (h *Host) agentsSignals(*terminal, []screen.Signal)    {}
func (h *Host) agentsPulse(*terminal, bool)                 {}
func (h *Host) agentsEnded(*terminal)                       {}
func (h *Host) agentsClosed(*terminal)                      {}
func (h *Host) agentsInput(*terminal, Caller, []byte) error { return nil }

func (h *Host) agentsCollections(*store.Tx, map[string]api.Collection) error { return nil }

func (h *Host) activity(t *terminal) api.Activity {
	return api.Activity{State: api.StateIdle, StateSince: t.CreatedAt}
}
