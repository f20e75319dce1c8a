package host_test

import (
	"os"
	"path/filepath"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

func (r *rig) as(id string) *client.Client { return r.As(store.ParseID(id)) }

// agent starts a terminal whose program Berth takes for an agent.
func (r *rig) agent() string {
	bt.NeedUnix(r.t)
	dir := r.t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "claude"), []byte("#!/bin/sh\nexec cat\n"), 0o700); err != nil {
		r.t.Fatal(err)
	}
	return bt.Do(r.t, r.Client, api.OpNew, api.NewRequest{Agent: "claude", Path: dir, Cwd: dir}).ID
}

func TestAnAgentAndWhatItMakesDoNotSpeakForThePerson(t *testing.T) {
	r := newRig(t, "")
	agent, shell := r.agent(), bt.Do(t, r.Client, api.OpNew, api.NewRequest{}).ID
	child := bt.Do(t, r.as(agent), api.OpNew, api.NewRequest{}).ID
	grandchild := bt.Do(t, r.as(child), api.OpNew, api.NewRequest{}).ID
	shellsChild := bt.Do(t, r.as(shell), api.OpNew, api.NewRequest{}).ID
	other := r.terminal("")
	r.RestartHost()

	for name, c := range map[string]struct {
		client *client.Client
		want   api.Code
	}{
		"the window":                   {r.Client, ""},
		"one of Berth's shells":        {r.as(shell), ""},
		"a terminal that a shell made": {r.as(shellsChild), ""},
		"an agent":                     {r.as(agent), api.CodeForbidden},
		"a shell that it made":         {r.as(child), api.CodeForbidden},
		"one that this made":           {r.as(grandchild), api.CodeForbidden},
		"a program without a terminal": {r.As(0), api.CodeForbidden},
	} {
		if _, err := bt.Try(c.client, api.OpSetUpAgent, api.SetupRequest{Agent: "codex"}); api.CodeOf(err) != c.want {
			t.Errorf("consent from %s gave %v", name, err)
		}
		if _, err := bt.Try(c.client, api.OpSeen, api.Ref{Terminal: other}); api.CodeOf(err) != c.want {
			t.Errorf("seeing another tab from %s gave %v", name, err)
		}
	}
	bt.Do(t, r.as(agent), api.OpSeen, api.Ref{Terminal: agent})
}

func TestTheJournalNamesTheTrueCaller(t *testing.T) {
	r := newRig(t, "")
	agent, repository := r.agent(), bt.Repository(t)
	for _, c := range []struct {
		client *client.Client
		by     api.Actor
		from   string
	}{{r.as(agent), api.ActorAgent, agent}, {r.Client, api.ActorPerson, ""}} {
		id := bt.Do(t, c.client, api.OpNew, api.NewRequest{Cwd: repository, Worktree: "try", Command: []string{"cat"}}).ID
		bt.Do(t, c.client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: 1, Manual: true})
		bt.Do(t, c.client, api.OpRestart, api.Ref{Terminal: id})
		bt.Do(t, c.client, api.OpRemoveWorktree, api.RemoveWorktreeRequest{Folder: repository, Branch: "try", Force: true, Close: true})
		bt.Do(t, c.client, api.OpAnnounce, api.None{})
		r.StopHost(keeper.LeaveRestart)
		r.StartHost()
		for _, kind := range []api.Kind{
			api.KindCreated, api.KindRemountAdmitted, api.KindRestarted, api.KindClosed, api.KindWorktreeRemoved, api.KindHostStopped,
		} {
			entries, _ := r.entries(kind)
			if d := entries[len(entries)-1].Detail; d.By != c.by || d.ByTerminal != c.from {
				t.Errorf("%s by %s is journaled as %+v", kind, c.by, d)
			}
		}
	}
}
