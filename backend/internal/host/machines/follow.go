package machines

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/qualified"
)

const (
	// A host that fails so many times in a row is said to be away. One that restarts is back before that.
	awayAfter = 3
	// pulsePatience is how long a host may say nothing over a link that is alive.
	pulsePatience = 8 * api.PulseSeconds * time.Second
	maxEventBytes = 64 << 20
)

// follow keeps a machine's picture up to date until its link ends, whenever a window is open.
// A host that is followed asks git and the forge, which is wasted on nobody.
func (s *Service) follow(ctx context.Context, m *machine, route *Route) {
	until := func(ctx context.Context, followed bool) error {
		return s.state.Await(ctx, func() (bool, error) { return s.feed.FollowedAbroadLocked() == followed, nil })
	}
	for failures := 0; until(ctx, true) == nil; {
		watched, stop := context.WithCancel(ctx)
		s.state.Go(func() {
			_ = until(watched, false) // either way it is over
			stop()
		})
		err := listen(watched, route, func(e api.Event) {
			failures = 0
			e = translate(e, m.Name)
			s.state.Do(func() { s.heardLocked(m, route, e) })
		})
		if watched.Err() == nil {
			failures++
			s.state.Do(func() {
				if failures >= awayAfter && m.route == route {
					m.away = clip.Marked("its host does not answer: "+err.Error(), 1000)
					s.topic.ChangedLocked()
				}
			})
			select {
			case <-time.After(pauseAfter(failures - 1)):
			case <-watched.Done():
			}
		}
		stop()
		if ctx.Err() != nil {
			return
		}
	}
}

// listen gives the events of a machine's host until they end.
func listen(ctx context.Context, route *Route, heard func(api.Event)) error {
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: route}}
	conn, answer, err := websocket.Dial(ctx, "http://machine"+api.EventsPath+"?pulse=1", options)
	if err != nil {
		if answer != nil && answer.Body != nil {
			data, _ := io.ReadAll(answer.Body) // which the library has cut short
			return FailureOf(answer, data)
		}
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxEventBytes)
	for patience := 10 * pulsePatience; ; patience = pulsePatience { // the first is large, and the line may be slow
		var e api.Event
		due, cancel := context.WithTimeout(ctx, patience)
		err := wsjson.Read(due, conn, &e)
		cancel()
		if err != nil {
			return errors.New("it has gone, or is frozen")
		}
		heard(e)
	}
}

// translate qualifies an event. A topic that it does not know is left out, as it could name what is here.
func translate(e api.Event, machine string) api.Event {
	topics := e.Topics
	e = api.Event{Full: e.Full, Terminals: e.Terminals, Removed: e.Removed}
	qualified.Qualify(&e, machine)
	e.Topics = map[string]json.RawMessage{}
	for name, value := range topics {
		if pass := passedTopics[name]; pass != nil {
			if passed, err := pass(value, machine); err == nil {
				e.Topics[name] = passed
			}
		}
	}
	return e
}

var passedTopics = map[string]func(json.RawMessage, string) (json.RawMessage, error){
	string(api.TopicAlerts):       passing(api.TopicAlerts),
	string(api.TopicApprovals):    passing(api.TopicApprovals),
	string(api.TopicAttempts):     passing(api.TopicAttempts),
	string(api.TopicGit):          passing(api.TopicGit),
	string(api.TopicGitWork):      passing(api.TopicGitWork),
	string(api.TopicHistory):      passing(api.TopicHistory),
	string(api.TopicJournal):      passing(api.TopicJournal),
	string(api.TopicMessages):     passing(api.TopicMessages),
	string(api.TopicNotices):      passing(api.TopicNotices),
	string(api.TopicProjects):     passing(api.TopicProjects),
	string(api.TopicPullRequests): passing(api.TopicPullRequests),
	string(api.TopicQueues):       passing(api.TopicQueues),
	string(api.TopicReviews):      passing(api.TopicReviews),
	string(api.TopicSettings):     passing(api.TopicSettings),
	string(api.TopicTurns):        passing(api.TopicTurns),
}

func passing[V any](api.Topic[V]) func(json.RawMessage, string) (json.RawMessage, error) {
	return func(data json.RawMessage, machine string) (json.RawMessage, error) {
		var topic struct {
			Value V `machine:"ref"` // a topic that is a map has ids or folders for its keys
		}
		if err := json.Unmarshal(data, &topic.Value); err != nil {
			return nil, err
		}
		qualified.Qualify(&topic, machine)
		return json.Marshal(topic.Value)
	}
}
