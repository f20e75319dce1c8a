//go:build cgo

package store

import (
	"errors"

	"github.com/mattn/go-sqlite3"
)

func faultOf(err error) fault {
	e, _ := errors.AsType[sqlite3.Error](err)
	switch e.Code {
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return faultDamaged
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		return faultLocked
	case sqlite3.ErrFull, sqlite3.ErrIoErr:
		return faultFull
	case sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrPerm:
		return faultReadOnly
	}
	return faultOther
}
