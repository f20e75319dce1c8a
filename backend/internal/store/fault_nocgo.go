//go:build !cgo

package store

// Without cgo there is no SQLite. This lets the other systems' code be type-checked from here.
func faultOf(error) fault { return faultOther }
