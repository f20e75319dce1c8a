package state

import (
	"bytes"
	"encoding/gob"

	"go.uber.org/zap"
)

// A Handover names one kind of Fact that a host gives to the next, when it leaves while the disk
// takes no writes. The next may be of a later release, so the name stays, and T only gains fields.
type Handover[T any] string

// Parcel is one Fact as it is handed over.
type Parcel struct {
	kind  string
	value func() any
}

// Of returns the Parcel of a Fact. value runs under the lock, as the host leaves.
func (h Handover[T]) Of(value func() T) *Parcel {
	return &Parcel{string(h), func() any { return value() }}
}

// Take returns the facts of this kind that the last host could not store, for their service to save again.
func (h Handover[T]) Take(s *State) (all []T) {
	for _, data := range s.inherited[string(h)] {
		var value T
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&value); err != nil {
			s.Log.Warn("cannot read what the last host handed over", zap.Error(err))
			continue
		}
		all = append(all, value)
	}
	delete(s.inherited, string(h))
	return all
}

// Inherit takes what the last host's Close returned, before any service starts.
func (s *State) Inherit(note []byte) {
	_ = gob.NewDecoder(bytes.NewReader(note)).Decode(&s.inherited) // there is seldom any
}

// packLocked returns the facts that wait, or nil.
func (s *State) packLocked() []byte {
	all := map[string][][]byte{}
	for _, f := range s.storage.facts {
		if f.Parcel != nil {
			all[f.Parcel.kind] = append(all[f.Parcel.kind], encode(f.Parcel.value()))
		}
	}
	if len(all) == 0 {
		return nil
	}
	return encode(all)
}

// encode is for plain data, which always encodes.
func encode(value any) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value)
	return data.Bytes()
}
