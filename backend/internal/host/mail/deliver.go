package mail

import (
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/terminals"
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
	// A command such as /clear begins no turn. It has been taken once the prompt is empty for so many.
	takenAfter = 10
)

// Keys are numbered, so that no crash has them typed twice: a message's by its id, and a prompt's by
// how many came before it.
const messageSender, promptSender = "mail", "queue"

// mailbox is the delivery of one terminal's queue.
type mailbox struct {
	empty      bool // nothing is queued that may be typed
	delivering bool // it has a goroutine
	stirred    bool // something has changed since that last looked
}

func (s *Service) boxLocked(p *activity.Program) *mailbox {
	if s.boxes[p.Terminal.ID] == nil {
		s.boxes[p.Terminal.ID] = &mailbox{}
	}
	return s.boxes[p.Terminal.ID]
}

// SettledLocked implements activity.Mail. It starts a delivery if one may be due.
func (s *Service) SettledLocked(p *activity.Program) {
	box := s.boxLocked(p)
	begun := p.Unsent || p.Pasting != nil
	if !p.Terminal.Running() || !begun && (box.empty || !p.TakesPrompts() || p.Unheard || !p.Resting()) {
		return
	}
	box.stirred = true
	if box.delivering {
		return
	}
	box.delivering = true
	s.state.Go(func() {
		for s.nextRound(box) {
			delivery{s, p, box}.run()
		}
	})
}

func (s *Service) nextRound(box *mailbox) (again bool) {
	s.state.Do(func() {
		again = box.stirred
		box.stirred, box.delivering = false, again
	})
	return again
}

// delivery is one try at getting a message into an agent.
type delivery struct {
	*Service
	program *activity.Program
	box     *mailbox
}

// sight is a Program and its screen at one moment.
type sight struct {
	activity.Record
	running bool
	keyAt   time.Time
	ready   bool // a message may be typed
	empty   bool // the prompt is seen to be
	pastes  bool // the agent takes bracketed paste
	holds   bool // the prompt has the text that was asked about
}

func (d delivery) see(pasted string) (now sight) {
	p, t := d.program, d.program.Terminal
	closing := false
	d.state.Do(func() { now, closing = sight{Record: p.Record, running: t.Running(), keyAt: p.KeyAt}, t.Closing() })
	if !now.running || closing {
		return now
	}
	t.Term.Screen(func(s *screen.Screen) {
		now.pastes = s.Modes().BracketedPaste
		now.ready, now.empty = now.Ready(s, now.pastes)
		now.holds = pasted != "" && agent.Holds(s, pasted)
	})
	return now
}

// seeLater is see after one glance, when it is known whether the agent has left its terminal to a shell.
func (d delivery) seeLater(pasted string) sight {
	select {
	case <-time.After(glance):
	case <-d.state.Context().Done():
	}
	d.programs.Look(d.program)
	return d.see(pasted)
}

// unchangedLocked reports whether what was seen still holds: no key, no turn, and the same agent.
func (d delivery) unchangedLocked(then sight) bool {
	p := d.program
	return p.Terminal.Running() && p.Run == then.Run && p.Agent == then.Agent && p.TakesPrompts() && p.Resting() && p.KeyAt.Equal(then.keyAt)
}

func (d delivery) run() {
	pasted := ""
	switch now := d.see(""); {
	case now.Pasting != nil: // it was begun, and may or may not have reached the keeper
		d.paste(d.seeLater(""), true)
	case !now.Unsent && !now.Unheard && now.ready:
		pasted = d.pasteNext()
	}
	d.submit(pasted)
}

// pasteNext puts what is next in line into the prompt, if that stays empty for a moment. It
// returns what it pasted.
func (d delivery) pasteNext() (text string) {
	now := d.seeLater("")
	for now.ready && time.Since(now.keyAt) < keyRest {
		now = d.seeLater("")
	}
	p := d.program
	d.state.Do(func() {
		if !now.ready || !d.unchangedLocked(now) {
			return
		}
		var paste activity.Paste
		err := d.state.UpdateLocked(func(tx *store.Tx) (err error) {
			paste, text, err = d.nextLocked(tx)
			return err
		})
		if err != nil || text == "" {
			d.box.empty, text = err == nil, ""
			return
		}
		paste.Keys = keysFor(text, now)
		d.programs.ChangeLocked(p, func() {
			p.Typed, p.Unsent, p.Pasting = paste.Message, now.empty, &paste
			if paste.Prompt != 0 {
				p.Prompts, p.Unheard = p.Prompts+1, !now.empty
			}
			p.Prompted(text)
		})
		if d.state.FlushLocked() != nil { // or the next host would type it again
			d.programs.ChangeLocked(p, func() { p.Unsent, p.Unheard, p.Pasting = false, false, nil })
			text = ""
		}
		now.Record = p.Record
	})
	if text != "" {
		d.paste(now, false)
	}
	return text
}

// nextLocked returns what is next in line, and its text or "". Messages go first, as someone waits for them.
func (d delivery) nextLocked(tx *store.Tx) (_ activity.Paste, text string, err error) {
	p := d.program
	m, err := tx.NextQueued(p.Terminal.ID, p.Paused != "")
	switch {
	case err != nil:
		return activity.Paste{}, "", err
	case m.ID == 0 || p.Agent == "":
	case m.Reply:
		return activity.Paste{Message: m.ID}, agent.TypedReply(m.Thread, d.senderLocked(m), m.Text), nil
	default:
		return activity.Paste{Message: m.ID}, agent.TypedDelegation(m.ID, d.senderLocked(m), m.Text, p.Wired || p.Hooked), nil
	}
	prompt, err := tx.NextPrompt(p.Terminal.ID)
	if p.Paused != "" && prompt.Key != continuation(p) || slices.Contains(p.Held, prompt.ID) {
		return activity.Paste{}, "", err
	}
	return activity.Paste{Prompt: prompt.ID}, agent.TypedPrompt(strings.TrimRight(prompt.Text, "\r\n")), err
}

// keysFor types text into a prompt. One that can't be seen gets its Enter at once.
func keysFor(text string, at sight) []byte {
	keys := terminals.Bracket([]byte(text))
	if !at.pastes {
		keys = []byte(strings.ReplaceAll(text, "\n", " "))
	}
	if !at.empty {
		keys = append(keys, '\r')
	}
	return keys
}

// paste types what is Pasting, and takes it off the queue.
func (d delivery) paste(now sight, again bool) {
	p := d.program
	if !now.running || now.Pasting == nil {
		return
	}
	var err error
	keys := api.Keys{Run: now.Run, Sender: messageSender, Seq: now.Pasting.Message, Again: again, Data: now.Pasting.Keys}
	if now.Pasting.Prompt != 0 {
		keys.Sender, keys.Seq = promptSender, now.Prompts
	}
	if now.TakesPrompts() && now.Resting() { // or else it was typed, and has had its effect
		err = d.keyboard.Type(p.Terminal, keys)
	}
	if code := api.CodeOf(err); code == api.CodeTimeout || code == api.CodeUnavailable {
		return // only the keeper knows, and it is asked again
	}
	d.state.Do(func() {
		refused := err != nil && !again
		switch {
		case refused:
		case now.Pasting.Prompt != 0:
			d.dropPromptLocked(p, now.Pasting.Prompt)
		default:
			d.unqueueLocked(now.Pasting.Message)
		}
		d.programs.ChangeLocked(p, func() {
			p.Pasting, p.Unsent, p.Unheard = nil, p.Unsent && !refused, p.Unheard && !refused
			if !refused && !now.Unsent { // its Enter went with it
				d.programs.SubmittedLocked(p)
			}
		})
	})
}

// submit presses Enter on a pasted message until its turn begins. A key of the user's ends that,
// and only an agent at rest gets it, so the Enter answers nothing else.
func (d delivery) submit(pasted string) {
	if now := d.see(""); !now.Unsent || now.Pasting != nil {
		return
	}
	p := d.program
	shown, missing := 0, 0
	for glances, emptied := 0, 0; glances < maxGlances && emptied < takenAfter; glances++ {
		now := d.seeLater(pasted)
		if !now.running || !now.Unsent {
			return
		}
		if now.holds {
			pasted = "" // it has arrived, and must not be sent again
		}
		switch {
		case !now.Resting(): // it is still starting up
			shown, missing = 0, 0
		case !now.empty:
			shown++
			if shown%enterEvery == 2 {
				d.press(now, []byte{'\r'}, func() {
					p.Entered = true
					d.programs.SubmittedLocked(p)
				})
			}
		case now.Entered && (pasted == "" || now.Typed == 0): // a message begins a turn, so one that has not was dropped
			emptied++
		case pasted != "":
			shown, missing = 0, missing+1
			if missing%pasteEvery == 0 {
				d.press(now, terminals.Bracket([]byte(pasted)), func() {})
			}
		}
	}
	d.state.Do(func() { d.programs.ChangeLocked(p, func() { p.Unsent = false }) })
}

// press makes a change and types keys, unless what was seen no longer holds.
func (d delivery) press(then sight, keys []byte, change func()) {
	still := false
	d.state.Do(func() {
		still = d.unchangedLocked(then)
		if still {
			d.programs.ChangeLocked(d.program, change)
		}
	})
	if still {
		_ = d.keyboard.Type(d.program.Terminal, api.Keys{Run: then.Run, Data: keys})
	}
}
