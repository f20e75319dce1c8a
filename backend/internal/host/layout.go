package host

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"berth/backend/api"
	"berth/backend/internal/store"
)

const layoutKey = "layout"

func (h *Host) layout() (json.RawMessage, error) {
	data, err := h.document(layoutKey)
	if !json.Valid(data) {
		data = []byte("null")
	}
	return data, err
}

// Layout returns the page's document.
func (h *Host) Layout(context.Context, api.None) (json.RawMessage, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.layout()
}

// SetLayout stores the page's document without reading it, so nothing in it can touch a row.
func (h *Host) SetLayout(_ context.Context, data json.RawMessage) (api.None, error) {
	if len(data) > api.MaxLayoutBytes {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is over the limit of 1 MiB")
	}
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is not JSON: %v", err)
	}
	if !utf8.Valid(data) {
		return api.None{}, api.Errorf(api.CodeInvalid, "the layout is not JSON: it is not UTF-8")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	err := h.update(func(tx *store.Tx) error { return tx.SetDocument(layoutKey, data) })
	if err == nil {
		h.publish(string(api.TopicLayout))
	}
	return api.None{}, err
}
