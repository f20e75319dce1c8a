package journal

import (
	"context"
	"encoding/json"
	"slices"

	"berth/backend/api"
)

const noticesKey = "notices"

// notice is stored, because the host that has something to say may exit before anyone looks.
type notice struct {
	api.Notice
	Printed bool `json:"printed"` // by a command
}

// TellLocked raises a notice, in place of any other of its kind.
func (s *Service) TellLocked(kind api.NoticeKind, text string, terminals ...string) {
	if slices.ContainsFunc(s.notices, func(n notice) bool { return n.Kind == kind && n.Text == text }) {
		return
	}
	s.UntellLocked(kind)
	s.notices = append(s.notices, notice{Notice: api.Notice{Kind: kind, Text: text, At: s.state.Clock.Now(), Terminals: terminals}})
	s.saveNoticesLocked()
}

// UntellLocked takes back the notice of a kind, if there is one.
func (s *Service) UntellLocked(kind api.NoticeKind) {
	if i := slices.IndexFunc(s.notices, func(n notice) bool { return n.Kind == kind }); i >= 0 {
		s.notices = slices.Delete(s.notices, i, i+1)
		s.saveNoticesLocked()
	}
}

func (s *Service) saveNoticesLocked() {
	data, _ := json.Marshal(s.notices)
	s.state.SaveDocumentLocked(noticesKey, data)
	s.noticesTopic.ChangedLocked()
}

func (s *Service) loadNoticesLocked() {
	data, _ := s.state.DocumentLocked(noticesKey)
	_ = json.Unmarshal(data, &s.notices) // there are none at first
	s.notices = slices.DeleteFunc(s.notices, func(n notice) bool { return n.Kind == api.NoticeStorage })
}

// NoticesLocked returns the notices that stand.
func (s *Service) NoticesLocked() []api.Notice {
	shown := []api.Notice{}
	for _, n := range s.notices {
		shown = append(shown, n.Notice)
	}
	return shown
}

// Dismiss removes a notice.
func (s *Service) Dismiss(_ context.Context, r api.NoticeRef) (api.None, error) {
	s.state.Do(func() { s.UntellLocked(r.Kind) })
	return api.None{}, nil
}

// Warnings returns the notices of trouble that no command has printed yet.
func (s *Service) Warnings() (texts []string) {
	s.state.Do(func() {
		for i, n := range s.notices {
			if !n.Printed && n.Kind != api.NoticeRestored {
				texts = append(texts, n.Text)
				s.notices[i].Printed = true
			}
		}
		if texts != nil {
			s.saveNoticesLocked()
		}
	})
	return texts
}
