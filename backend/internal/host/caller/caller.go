// Package caller says who asks for an operation, and who may.
package caller

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/store"
)

// Caller is who asked. The zero Caller is a person with the user's own token: in the window, or in
// a terminal outside Berth.
type Caller struct {
	Program  bool  // it has a terminal's token
	Terminal int64 // the one that it speaks as, or 0
	// Agent is set for an agent, for whatever runs in a terminal that one made, and for a program
	// with no terminal. Any other Program counts as the person, who types in Berth's own shells.
	Agent bool
	// Linked is set for a Program on another machine. Permit then stands for what the person has allowed it there.
	Linked bool
	Permit string
}

// Abroad returns what c is to another machine, as a value of api.CallerHeader.
func (c Caller) Abroad() string {
	switch {
	case c.Agent:
		return api.CallerAgent
	case c.Program:
		return api.CallerProgram
	}
	return ""
}

// FromAbroad is the reverse of Abroad, for a request with the user's token. What it does not know is an agent.
func FromAbroad(kind, permit string) Caller {
	if kind == "" {
		return Caller{}
	}
	return Caller{Program: true, Agent: kind != api.CallerProgram, Linked: true, Permit: permit}
}

type key struct{}

// With returns a context for what c asks for.
func With(ctx context.Context, c Caller) context.Context { return context.WithValue(ctx, key{}, c) }

// Of returns who asked.
func Of(ctx context.Context) Caller {
	c, _ := ctx.Value(key{}).(Caller)
	return c
}

// Sign returns a journal entry's detail with c as its cause.
func (c Caller) Sign(d api.Detail) api.Detail {
	d.By, d.ByTerminal = api.ActorPerson, store.FormatID(c.Terminal)
	if c.Agent {
		d.By = api.ActorAgent
	}
	return d
}

// An Audience is who may call a route. It gives any other Caller an error that says why not.
type Audience func(Caller) error

// Anyone is every caller with a token.
func Anyone(Caller) error { return nil }

// Programs is the programs of a terminal.
func Programs(c Caller) error {
	if c.Terminal == 0 {
		return api.Errorf(api.CodeInvalid, "this is about a terminal: run it inside one")
	}
	return nil
}

// Person is the person, in Berth's own shells too, for an operation that does deed.
func Person(deed string) Audience {
	return func(c Caller) error {
		if c.Agent {
			return api.Errorf(api.CodeForbidden, "an agent cannot %s: ask the user to do it", deed)
		}
		return nil
	}
}

// PersonOutside is Person without Berth's shells, for what no program in a terminal may do.
func PersonOutside(deed string) Audience {
	return func(c Caller) error {
		if c.Program {
			return api.Errorf(api.CodeForbidden, "a program in a terminal cannot %s: use the window, or a terminal outside Berth", deed)
		}
		return nil
	}
}
