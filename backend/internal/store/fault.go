package store

import "errors"

type fault int

const (
	faultOther fault = iota
	faultDamaged
	faultLocked
	faultFull
	faultReadOnly
)

var errDamaged = errors.New("it fails SQLite's integrity check")

// Damaged reports whether err says that the database is corrupt.
func Damaged(err error) bool { return errors.Is(err, errDamaged) || faultOf(err) == faultDamaged }
