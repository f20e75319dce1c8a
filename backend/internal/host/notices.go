package host

import (
	"context"
	"encoding/json"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/store"
)

const noticesKey = "notices"

// notice is stored, because the host that has something to say may exit before anyone looks.
type notice struct {
	api.Notice
	Printed bool `json:"printed"` // by a command
}

// tell raises a notice, in place of any other of its kind.
func (h *Host) tell(kind api.NoticeKind, text string, terminals ...string) {
	if slices.ContainsFunc(h.notices, func(n notice) bool { return n.Kind == kind && n.Text == text }) {
		return
	}
	h.notices = slices.DeleteFunc(h.notices, func(n notice) bool { return n.Kind == kind })
	h.notices = append(h.notices, notice{Notice: api.Notice{Kind: kind, Text: text, At: h.clock.Now(), Terminals: terminals}})
	h.saveNotices()
}

// untell takes back the notice of a kind, if there is one.
func (h *Host) untell(kind api.NoticeKind) {
	if i := slices.IndexFunc(h.notices, func(n notice) bool { return n.Kind == kind }); i >= 0 {
		h.notices = slices.Delete(h.notices, i, i+1)
		h.saveNotices()
	}
}

func (h *Host) saveNotices() {
	h.publish(string(api.TopicNotices))
	if !h.storage.failing {
		data, _ := json.Marshal(h.notices)
		_ = h.update(func(tx *store.Tx) error { return tx.SetDocument(noticesKey, data) })
	}
}

func (h *Host) loadNotices() {
	if data, err := h.document(noticesKey); err == nil {
		_ = json.Unmarshal(data, &h.notices) // there are none at first
	}
	h.notices = slices.DeleteFunc(h.notices, func(n notice) bool { return n.Kind == api.NoticeStorage })
}

func (h *Host) document(key string) (data []byte, err error) {
	err = h.view(func(tx *store.Tx) error {
		data, err = tx.Document(key)
		return err
	})
	return data, err
}

func (h *Host) shownNotices() []api.Notice {
	shown := []api.Notice{}
	for _, n := range h.notices {
		shown = append(shown, n.Notice)
	}
	return shown
}

// Dismiss removes a notice.
func (h *Host) Dismiss(_ context.Context, r api.NoticeRef) (api.None, error) {
	h.locked(func() { h.untell(r.Kind) })
	return api.None{}, nil
}

// Warnings returns the notices of trouble that no command has printed yet.
func (h *Host) Warnings() (texts []string) {
	h.locked(func() {
		for i, n := range h.notices {
			if !n.Printed && n.Kind != api.NoticeRestored {
				texts, h.notices[i].Printed = append(texts, n.Text), true
			}
		}
		if texts != nil {
			h.saveNotices()
		}
	})
	return texts
}
