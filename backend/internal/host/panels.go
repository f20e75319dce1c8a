package host

import "berth/backend/api"

type panelsState struct{}

func (h *Host) startPanels() error                          { return nil }
func (h *Host) panelsCollections(map[string]api.Collection) {}
