// Package settings owns config.toml, and the snapshot of it that is in force.
package settings

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/config"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/state"
	"berth/backend/internal/launch"
)

// fileOnly has the tables that decide how long records live. A page that could shorten a budget's
// window could erase its own history.
var fileOnly = []string{"recovery", "journal", "approvals", "delegations"}

// Notices is where a broken file is reported.
type Notices interface {
	TellLocked(kind api.NoticeKind, text string, terminals ...string)
	UntellLocked(kind api.NoticeKind)
}

// Service keeps the settings in step with the file.
type Service struct {
	state    *state.State
	topic    feed.Topic
	notices  Notices
	env      *environment.Environment
	onChange []func(*api.Settings)
	now      atomic.Pointer[api.Settings]
	agents   atomic.Pointer[agent.Catalog]

	file    sync.Mutex // orders reads and edits of the file, and is taken before the state lock
	problem string     // why the file is not in force
}

// New returns a Service that has no settings until Start.
func New(st *state.State, f *feed.Feed) *Service {
	s := &Service{state: st}
	s.topic = feed.Offer(f, api.TopicSettings, func() (api.Settings, error) { return *s.Now(), nil })
	return s
}

// Now returns the settings in force, which nobody may change. It needs no lock.
func (s *Service) Now() *api.Settings { return s.now.Load() }

// Agents returns the built-in agents and the profiles in force. It needs no lock.
func (s *Service) Agents() *agent.Catalog { return s.agents.Load() }

// OnChange has apply called, without the state lock, with the first settings and each new ones.
func (s *Service) OnChange(apply func(*api.Settings)) { s.onChange = append(s.onChange, apply) }

// Start reads the file, and watches it until the host closes.
func (s *Service) Start(notices Notices, env *environment.Environment) {
	s.notices, s.env = notices, env
	if unwatch, err := config.Watch(s.state.Home.Config, s.reload); err != nil {
		s.state.Log.Warn("cannot watch the settings", zap.Error(err))
	} else {
		s.state.Go(func() {
			<-s.state.Context().Done()
			unwatch()
		})
	}
	s.reload()
}

func (s *Service) reload() {
	s.file.Lock()
	defer s.file.Unlock()
	at, was := s.state.Home, s.Now()
	next, problem := config.InForce(at.Config, at.Dir)
	if problem == nil {
		if err := config.Remember(at.Dir, next); err != nil {
			s.state.Log.Warn("cannot store the last good settings", zap.Error(err))
		}
	} else if was != nil {
		next = *was
	}
	changed := was == nil || !reflect.DeepEqual(next, *was)
	if changed {
		agents, _ := agent.WithProfiles(next.Agents) // the bad ones are left out already
		s.agents.Store(agents)
	}
	s.state.Do(func() {
		if was == nil || !slices.Equal(next.BadProfiles, was.BadProfiles) {
			s.reportProfilesLocked(next.BadProfiles)
		}
		if changed {
			s.now.Store(&next)
			s.topic.ChangedLocked()
			s.state.SweepByLocked(s.state.Clock.Now())
		}
		s.reportLocked(problem)
	})
	if changed {
		for _, apply := range s.onChange {
			apply(&next)
		}
	}
}

func (s *Service) reportLocked(problem error) {
	switch {
	case problem == nil:
		s.problem = ""
		s.notices.UntellLocked(api.NoticeConfig)
	case problem.Error() != s.problem: // one that was dismissed stays so
		s.problem = problem.Error()
		s.notices.TellLocked(api.NoticeConfig, s.problem+". The last good settings stay in force.")
	}
}

func (s *Service) reportProfilesLocked(bad []api.BadProfile) {
	if len(bad) == 0 {
		s.notices.UntellLocked(api.NoticeProfile)
		return
	}
	text := config.Warning(s.state.Home.Config, bad[0])
	if len(bad) > 1 {
		text += fmt.Sprintf(" %d more have a mistake too.", len(bad)-1)
	}
	s.notices.TellLocked(api.NoticeProfile, text)
}

// FreshAgents is Agents for a profile that may have been saved only just now.
func (s *Service) FreshAgents() *agent.Catalog {
	s.reload()
	return s.Agents()
}

// Get reads the file afresh, and returns what is then in force.
func (s *Service) Get(context.Context, api.None) (api.SettingsFile, error) {
	s.reload()
	s.file.Lock()
	defer s.file.Unlock()
	return api.SettingsFile{File: s.state.Home.Config, Settings: *s.Now(), Problem: s.problem}, nil
}

// Set edits the file, which stays the one source of the settings.
func (s *Service) Set(_ context.Context, r api.SetSettingsRequest) (api.Settings, error) {
	values := map[string]any{}
	for key, raw := range r.Values {
		if table, _, _ := strings.Cut(key, "."); slices.Contains(fileOnly, table) {
			return api.Settings{}, api.Errorf(api.CodeForbidden, "[%s] can be changed only by editing %s", table, s.state.Home.Config)
		}
		values[key] = tomlValue(raw)
	}
	if shell, _ := values["terminal.shell"].(string); shell != "" {
		if _, _, err := launch.Resolve(launch.Shell(shell), "", s.env.Plain()); err != nil {
			return api.Settings{}, api.Errorf(api.CodeInvalid, "%v", err)
		}
	}
	s.file.Lock()
	err := config.Set(s.state.Home.Config, values)
	s.file.Unlock()
	if errors.Is(err, config.ErrInvalid) {
		return api.Settings{}, api.Errorf(api.CodeInvalid, "%v", err)
	}
	s.reload()
	return *s.Now(), err
}

// tomlValue keeps a whole number whole, which JSON does not.
func tomlValue(raw json.RawMessage) any {
	var value any
	_ = json.Unmarshal(raw, &value) // the request was valid JSON
	if n, ok := value.(float64); ok && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return int64(n)
	}
	return value
}

// Place makes the file if there is none, and returns where to open it: at its mistake, if it has one.
func (s *Service) Place() (api.OpenFileRequest, error) {
	s.file.Lock()
	defer s.file.Unlock()
	place := api.OpenFileRequest{Path: s.state.Home.Config}
	if err := config.Create(place.Path); err != nil {
		return place, err
	}
	read, err := config.Load(place.Path)
	if mistake, ok := errors.AsType[*config.Error](err); ok {
		place.Line = mistake.Line
	} else if len(read.BadProfiles) > 0 {
		place.Line = read.BadProfiles[0].Line
	}
	return place, nil
}

// Shells lists the shells found on this machine.
func (s *Service) Shells(context.Context, api.None) ([]string, error) {
	return append([]string{}, launch.Shells()...), nil
}
