package terminals

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// An Observer is a higher floor that follows what happens in terminals.
type Observer interface {
	// SignalledLocked brings a running program's titles, bells and their like.
	SignalledLocked(*Terminal, []screen.Signal)
	// TypedLocked brings what a person or a script typed into one.
	TypedLocked(t *Terminal, data []byte)
	// Pulsed comes now and then during output, and once more, quiet, after it stops.
	Pulsed(t *Terminal, quiet bool)
	EndedLocked(*Terminal)
	ClosedLocked(*Terminal)
	// DeletedLocked follows ClosedLocked, once the Archivist has had what was stored.
	DeletedLocked(*Terminal)
}

// Unconcerned is an Observer that does nothing, for one that follows only some events to embed.
type Unconcerned struct{}

// SignalledLocked implements Observer.
func (Unconcerned) SignalledLocked(*Terminal, []screen.Signal) {}

// TypedLocked implements Observer.
func (Unconcerned) TypedLocked(*Terminal, []byte) {}

// Pulsed implements Observer.
func (Unconcerned) Pulsed(*Terminal, bool) {}

// EndedLocked implements Observer.
func (Unconcerned) EndedLocked(*Terminal) {}

// ClosedLocked implements Observer.
func (Unconcerned) ClosedLocked(*Terminal) {}

// DeletedLocked implements Observer.
func (Unconcerned) DeletedLocked(*Terminal) {}

// An Archivist keeps what a closed terminal had.
type Archivist interface {
	// Archive is called before anything stored of row is deleted, and again if a crash came between.
	Archive(row store.Row, last *screen.Screen)
}

// Agents is the floor that knows what a program is, and what it is doing.
type Agents interface {
	// Complete checks a new terminal's agent, and fills in its command.
	Complete(*api.NewRequest) error
	// Environ returns env with the variables of the agent that a completed request starts, if it starts one.
	Environ(r api.NewRequest, env []string) []string
	// PlanLocked begins the launch of a run.
	PlanLocked(*Terminal, Start) Wiring
	ActivityLocked(*Terminal) api.Activity
	// NotStartedLocked says that the run which was to follow a setup could not start.
	NotStartedLocked(t *Terminal, why error)
	// GuardLocked says why no program may type into a terminal now, if none may.
	GuardLocked(*Terminal) error
}

// Wiring is the part that Agents has in one launch.
type Wiring interface {
	// StartsAgent reports whether what is run for c is an agent, with no shell around it.
	StartsAgent(c agent.Command) bool
	// Wire returns the command to run in place of c. It may read and write files.
	Wire(c agent.Command) (agent.Command, error)
	// BeganLocked is called if the run begins.
	BeganLocked()
}

// Projects is the floor that knows berth.toml.
type Projects interface {
	// SetupFor returns the setup that a new terminal has to begin with, if any. It follows Place.
	SetupFor(context.Context, api.NewRequest, store.Row) store.Setup
	// Script returns today's text of the command that a duty names, or "" if there is no such command.
	// One that is not trusted is a refusal.
	Script(api.Duty) (string, error)
	// UnpreparedLocked reports whether a checkout's setup has yet to pass.
	UnpreparedLocked(root string) bool
	// Variables returns those of the checkout that dir is in, if any. An error comes with those that there are.
	Variables(dir string) ([]string, error)
}

// A Placer makes the folder that a new terminal asks for, and changes the request's Cwd to it.
type Placer interface {
	// Place returns what takes the folder back, should the terminal fail to start.
	Place(context.Context, *api.NewRequest) (undo func(), err error)
}
