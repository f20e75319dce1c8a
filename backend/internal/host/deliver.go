package host

import (
	"cmp"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// Typing keeps pace with real programs, so these go by the machine's clock and not the host's.
const (
	// glance is the time between two looks at a prompt. An agent takes an Enter that follows a paste
	// more closely for a part of the paste.
	glance = 300 * time.Millisecond
	// keyRest is how long after the user's last key the screen is trusted to show it.
	keyRest = time.Second
	// An agent that is starting may drop a paste or an Enter. Each is sent again after so many
	// glances without effect, until maxGlances.
	pasteEvery, enterEvery, maxGlances = 25, 10, 90
)

// prompt reports whether a message may be typed into t now, and whether its prompt is seen to be empty.
func (h *Host) prompt(t *terminal) (ready, seen bool) {
	if h.stillThere(t) != nil || t.Status != api.StatusRunning || !t.ClosingAt.IsZero() || t.agent.Agent == "" {
		return false, false
	}
	t.term.Screen(func(s *screen.Screen) { ready, seen = t.agent.Ready(s, s.Modes().BracketedPaste) })
	return ready, seen
}

// considerMail starts a delivery if one is due. It is asked after every change and all output.
func (h *Host) considerMail(t *terminal) {
	a := &t.agent
	if a.typing || h.closed || !a.mail && !a.Unsent {
		return
	}
	if ready, _ := h.prompt(t); !ready && !a.Unsent {
		return
	}
	a.typing = true
	h.work.Go(func() {
		h.locked(func() {
			var pasted string
			if !a.Unsent {
				pasted = h.paste(t)
			}
			h.submit(t, pasted)
			if a.typing = false; h.stillThere(t) == nil {
				h.track(t)
			}
		})
	})
}

// pause lets go of the mutex for one glance, and reports whether t still runs. The tracker then
// knows whether its agent has left the terminal to a shell.
func (h *Host) pause(t *terminal) bool {
	h.mu.Unlock()
	select {
	case <-time.After(glance):
	case <-h.agents.quit:
	}
	h.mu.Lock()
	if h.stillThere(t) != nil || t.Status != api.StatusRunning {
		return false
	}
	h.look(t)
	h.track(t)
	return true
}

// paste puts the oldest queued message into the prompt, if that stays empty for a moment.
// It returns what it pasted.
func (h *Host) paste(t *terminal) (text string) {
	a := &t.agent
	var ready, seen bool
	for rested := false; !rested; rested = time.Since(a.keyAt) >= keyRest {
		if !h.pause(t) {
			return ""
		}
		if ready, seen = h.prompt(t); !ready {
			return ""
		}
	}
	// It is taken off the queue first, so that no crash has it typed twice.
	var m store.Message
	err := h.update(func(tx *store.Tx) (err error) {
		if m, err = tx.NextQueued(t.ID); err != nil || m.ID == 0 {
			return err
		}
		return tx.SetQueued(m.ID, false)
	})
	if err != nil || m.ID == 0 {
		a.mail = err != nil
		return ""
	}
	from := "the user"
	if sender := h.terminals[m.From]; m.From != 0 {
		from = cmp.Or(sender, &terminal{Row: store.Row{ID: m.From}}).label()
	}
	text = agent.TypedDelegation(m.ID, from, m.Text, a.Wired || a.Hooked)
	if m.Reply {
		text = agent.TypedReply(m.Thread, from, m.Text)
	}
	keys := bracket([]byte(text))
	if !t.modes.BracketedPaste {
		keys = []byte(strings.ReplaceAll(text, "\n", " "))
	}
	if !seen {
		keys = append(keys, '\r')
	}
	if a.Typed, a.Unsent = m.ID, seen; h.input(t, keys) != nil {
		a.Unsent = false
		_ = h.update(func(tx *store.Tx) error { return tx.SetQueued(m.ID, true) })
	}
	h.messagesChanged()
	h.track(t)
	return text
}

// submit presses Enter on a pasted message until its turn begins. A key of the user's ends that,
// and only an agent at rest gets it, so the Enter answers nothing else.
func (h *Host) submit(t *terminal, pasted string) {
	a := &t.agent
	shown, missing := 0, 0
	for i := 0; i < maxGlances && a.Unsent; i++ {
		if !h.pause(t) || !a.Unsent {
			return
		}
		t.term.Screen(func(s *screen.Screen) {
			if pasted != "" && agent.Holds(s, pasted) {
				pasted = "" // it has arrived, and must not be sent again
			}
		})
		switch _, empty := h.prompt(t); {
		case !a.Resting(): // it is still starting up
			shown, missing = 0, 0
		case !empty:
			if shown++; shown%enterEvery == 2 {
				a.Entered = true
				h.track(t)
				_ = h.input(t, []byte{'\r'})
			}
		case pasted != "":
			if shown, missing = 0, missing+1; missing%pasteEvery == 0 {
				_ = h.input(t, bracket([]byte(pasted)))
			}
		}
	}
	a.Unsent = false
}
