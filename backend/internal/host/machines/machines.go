// Package machines owns the links to other machines: which there are, making each again within its
// budget, the questions of a login, and forwarded ports. Their terminals are their own hosts'.
package machines

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/link"
	"berth/backend/internal/store"
)

// documentKey is the document of the records.
const documentKey = "machines"

// record is what is stored of a machine. Its budget goes with it, and with nothing else.
type record struct {
	link.Target
	Name     string        `json:"name"`
	Number   int           `json:"number"` // by which the journal knows it, which must not name it
	Version  string        `json:"version"`
	Agents   bool          `json:"agents,omitempty"`
	Forwards []api.Forward `json:"forwards,omitempty"`
	Attempts []time.Time   `json:"attempts,omitempty"`
	// Barred is why it is not tried again unasked, also by the next host.
	Barred *link.Failure `json:"barred,omitempty"`
}

type document struct {
	LastNumber int      `json:"last_number"`
	Machines   []record `json:"machines"`
}

// machine is a record and all that lives with it. The state lock guards it.
type machine struct {
	record
	kept     bool     // it has been connected once, and is stored
	env      []string // of the last person to connect it
	attempt  *attempt // from its first ssh until its link ends
	route    *Route   // while it is connected
	failure  *link.Failure
	failures int // in a row
	retryAt  time.Time
	warning  string
	away     string           // why its host does not answer, though the link does
	forwards map[int]*forward // by the port there
}

// Service holds the machines.
type Service struct {
	state    *state.State
	feed     *feed.Feed
	settings *settings.Service
	journal  *journal.Service
	env      *environment.Environment
	topic    feed.Topic
	binaries *link.Binaries

	all        map[string]*machine
	lastNumber int
	watching   bool // the network's addresses
}

// New returns a Service that has no machine until Start. binary is this berth.
func New(st *state.State, f *feed.Feed, set *settings.Service, j *journal.Service, env *environment.Environment, binary string) *Service {
	s := &Service{state: st, feed: f, settings: set, journal: j, env: env, binaries: &link.Binaries{Own: binary}, all: map[string]*machine{}}
	s.topic = feed.Offer(f, api.TopicMachines, func() ([]api.Machine, error) { return s.listLocked(), nil })
	set.OnChange(func(now *api.Settings) { st.Do(func() { s.dropScreensLocked(now) }) })
	st.OnSweep(s.sweepLocked)
	st.OnMeasure(func(c state.Collections) {
		forwards := 0
		for _, m := range s.all {
			forwards += len(m.Forwards)
		}
		c["machines"] = api.Collection{Size: len(s.all), Bound: api.MaxMachines}
		c["forwards"] = api.Collection{Size: forwards, Bound: api.MaxMachines * api.MaxForwardsEach}
	})
	return s
}

// Start loads the machines. The first sweep connects them.
func (s *Service) Start() {
	var all []*machine
	s.state.Do(func() {
		var stored document
		data, _ := s.state.DocumentLocked(documentKey)
		_ = json.Unmarshal(data, &stored) // there are none at first
		s.lastNumber = stored.LastNumber
		for _, r := range stored.Machines {
			m := &machine{record: r, kept: true, failure: r.Barred, forwards: map[int]*forward{}}
			if r.Barred == nil {
				m.retryAt = s.state.Clock.Now()
			}
			s.all[r.Name], all = m, append(all, m)
			last := api.Event{Full: true}
			_ = s.state.ViewLocked(func(tx *store.Tx) (err error) { // the machine itself tells them again
				last.Terminals, err = tx.Sightings(r.Number)
				return err
			})
			s.feed.HeardLocked(r.Name, last)
		}
		s.dropScreensLocked(s.settings.Now())
	})
	for _, m := range all {
		for _, f := range slices.Clone(m.Forwards) {
			_, _ = s.forward(m, f) // without an address it stays listed, and can be asked for again
		}
	}
}

// BusyLocked reports whether anyone relies on this host for a machine, though no client is there.
func (s *Service) BusyLocked() bool {
	for _, m := range s.all {
		if len(m.forwards) > 0 {
			return true
		}
	}
	return false
}

func (s *Service) sortedLocked() []*machine {
	return slices.SortedFunc(maps.Values(s.all), func(a, b *machine) int { return strings.Compare(a.Name, b.Name) })
}

func (s *Service) documentLocked() []byte {
	d := document{LastNumber: s.lastNumber}
	for _, m := range s.sortedLocked() {
		if m.kept {
			d.Machines = append(d.Machines, m.record)
		}
	}
	data, _ := json.Marshal(d)
	return data
}

// saveLocked stores what has already happened to a machine.
func (s *Service) saveLocked() {
	s.state.SaveDocumentLocked(documentKey, s.documentLocked())
	s.topic.ChangedLocked()
}

// updateLocked makes a change that holds only if it is stored.
func (s *Service) updateLocked(m *machine, change func()) error {
	before, kept := m.record, m.kept
	change()
	err := s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SetDocument(documentKey, s.documentLocked()) })
	if err != nil {
		m.record, m.kept = before, kept
	}
	s.topic.ChangedLocked()
	return err
}

func (s *Service) describeLocked(m *machine) api.Machine {
	d := api.Machine{
		Name: m.Name, Number: m.Number, Status: api.LinkUnreachable, Version: m.Version, Warning: m.warning, Args: m.Args, Home: m.Home, Agents: m.Agents,
		Forwards: append([]api.Forward{}, m.Forwards...), Budget: budget.State(s.settings.Now().Recovery.Link, m.Attempts, s.state.Clock.Now()),
	}
	switch {
	case m.route != nil:
		d.Status, d.Problem = api.LinkConnected, m.away
		return d
	case m.attempt != nil:
		d.Prompt = m.attempt.prompt
		// During an outage it stays unreachable, and does not flicker with each try.
		if m.attempt.asked || m.failures == 0 {
			d.Status = api.LinkConnecting
		}
	case !m.retryAt.IsZero():
		d.RetryAt = new(m.retryAt)
	}
	if m.failure != nil {
		d.Problem, d.Reason = m.failure.Text, m.failure.Reason
	}
	return d
}

func (s *Service) listLocked() []api.Machine {
	all := []api.Machine{}
	for _, m := range s.sortedLocked() {
		all = append(all, s.describeLocked(m))
	}
	return all
}

// List describes the machines.
func (s *Service) List(context.Context, api.None) ([]api.Machine, error) {
	return state.Get(s.state, func() ([]api.Machine, error) { return s.listLocked(), nil })
}

func (s *Service) findLocked(name string) (*machine, error) {
	if m := s.all[name]; m != nil {
		return m, nil
	}
	return nil, api.Errorf(api.CodeNotFound, "there is no machine named %.80q", name)
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]{0,63}$`)

func checkAdd(r api.AddMachineRequest) error {
	all := strings.Join(r.Args, " ") + r.Home + r.Dir
	switch {
	case !validName.MatchString(r.Name):
		return api.Errorf(api.CodeInvalid, "%.80q cannot be a machine's name: use up to 64 letters, digits, \".\", \"-\" and \"_\"", r.Name)
	case filepath.VolumeName(r.Name+":") != "":
		return api.Errorf(api.CodeInvalid, "%q cannot be a machine's name, as Windows has a drive %[1]s: choose a longer one", r.Name)
	case len(r.Args) == 0:
		return api.Errorf(api.CodeInvalid, "a machine needs the arguments of ssh: at least a destination")
	case len(all) > 16<<10 || strings.ContainsRune(all, 0) || strings.ContainsAny(r.Home, "\r\n"):
		return api.Errorf(api.CodeInvalid, "the arguments and the home must be text, of 16 KiB at most")
	}
	return nil
}

// Add connects a new machine, and keeps it if that succeeds.
func (s *Service) Add(ctx context.Context, r api.AddMachineRequest) (api.Machine, error) {
	if err := checkAdd(r); err != nil {
		return api.Machine{}, err
	}
	return state.Get(s.state, func() (none api.Machine, _ error) {
		m := s.all[r.Name]
		switch {
		case m == nil && len(s.all) >= api.MaxMachines:
			return none, api.Errorf(api.CodeRefused, "there are %d machines, which is the limit: remove one first", api.MaxMachines)
		case m == nil:
			m = &machine{record: record{Name: r.Name, Target: link.Target{Args: r.Args, Dir: r.Dir, Home: r.Home}}, forwards: map[int]*forward{}}
			s.all[r.Name] = m
		case !slices.Equal(m.Args, r.Args) || m.Home != r.Home:
			return none, api.Errorf(api.CodeInvalid, "there is a machine named %s already, with other arguments: remove it, or choose another name", r.Name)
		}
		return s.connectLocked(ctx, m, r.Env)
	})
}

// Connect is a person's request for a link, which the budget never refuses, and which clears nothing of it.
func (s *Service) Connect(ctx context.Context, r api.MachineRef) (api.Machine, error) {
	return state.Get(s.state, func() (api.Machine, error) {
		m, err := s.findLocked(r.Name)
		if err != nil {
			return api.Machine{}, err
		}
		return s.connectLocked(ctx, m, r.Env)
	})
}

// Remove forgets a machine, and leaves its programs running.
func (s *Service) Remove(_ context.Context, r api.MachineRef) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		m, err := s.findLocked(r.Name)
		if err == nil {
			err = s.updateLocked(m, func() { m.kept = false })
		}
		if err == nil {
			s.dropLocked(m)
		}
		return err
	})
}

func (s *Service) dropLocked(m *machine) {
	delete(s.all, m.Name)
	s.feed.ForgetLocked(m.Name)
	s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.DropSightings(m.Number, "") }})
	if m.attempt != nil {
		m.attempt.cancel()
	}
	for _, f := range m.forwards {
		f.stop()
	}
	s.topic.ChangedLocked()
}

// Allow says whether this machine's agents may reach another.
func (s *Service) Allow(_ context.Context, r api.AllowMachineRequest) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		m, err := s.findLocked(r.Name)
		if err != nil {
			return err
		}
		return s.updateLocked(m, func() { m.Agents = r.Agents })
	})
}

// KnownHosts lists the names in the user's ssh config.
func (s *Service) KnownHosts(context.Context, api.None) ([]string, error) {
	dir := folder.ExpandHome("~/.ssh")
	return folder.Ask(dir, func() ([]string, error) { return link.ConfiguredHosts(dir), nil })
}

func unreachable(m *machine) error {
	why := cmp.Or(m.failure, &link.Failure{Text: "it is still connecting"})
	return api.Errorf(api.CodeUnreachable, "%s is unreachable, so nothing was done: %s", m.Name, why.Text)
}
