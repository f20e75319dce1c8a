package store

import (
	"database/sql"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
)

// The policies whose attempts are stored. The host's own are in the keeper.
const (
	PolicyView       = "view"
	PolicyProcess    = "process"
	PolicyWindow     = "window"
	PolicyDelegation = "delegation"
	PolicyLimit      = "limit"
)

// Account names one budget: a policy, and the terminals that it is about, if any.
type Account struct {
	Policy         string
	Terminal, Peer int64
}

const inAccount = " terminal IS ? AND policy = ? AND peer IS ? "

func (a Account) args(more ...any) []any {
	return append([]any{optional(a.Terminal), a.Policy, optional(a.Peer)}, more...)
}

// Attempts returns when an account was charged.
func (tx *Tx) Attempts(a Account) ([]time.Time, error) {
	return list(tx, func(rows *sql.Rows) (at time.Time, err error) {
		err = rows.Scan(stamp{&at})
		return at, err
	}, "SELECT at FROM attempts WHERE"+inAccount, a.args()...)
}

// Spend decides on one more attempt, and charges the account if it is admitted.
func (tx *Tx) Spend(a Account, p api.Policy, now time.Time) (budget.Verdict, error) {
	// Moved for good, so that a clock that was set back can lock recovery for one window at most.
	at := micros(now)
	if err := tx.exec("UPDATE attempts SET at = ? WHERE"+inAccount+"AND at > ?", append([]any{at}, a.args(at)...)...); err != nil {
		return budget.Verdict{}, err
	}
	attempts, err := tx.Attempts(a)
	if err != nil {
		return budget.Verdict{}, err
	}
	v := budget.Decide(p, attempts, now)
	if v.Admitted() {
		err = tx.exec("INSERT INTO attempts (terminal, policy, peer, at) VALUES (?, ?, ?, ?)", a.args(at)...)
	}
	return v, err
}

// ExpireAttempts deletes the attempts of a policy that can no longer affect a decision. It returns
// their terminals, and when the next one expires.
func (tx *Tx) ExpireAttempts(policy string, p api.Policy, now time.Time) (terminals []int64, next time.Time, err error) {
	life := budget.Life(p)
	if err := tx.exec("UPDATE attempts SET at = ?1 WHERE policy = ?2 AND at > ?1", micros(now), policy); err != nil {
		return nil, next, err
	}
	terminals, err = list(tx, column[int64],
		"DELETE FROM attempts WHERE policy = ? AND at <= ? RETURNING coalesce(terminal, 0)", policy, micros(now.Add(-life)))
	if err == nil {
		err = tx.row("SELECT min(at) FROM attempts WHERE policy = ?", policy).Scan(stamp{&next})
	}
	if !next.IsZero() {
		next = next.Add(life)
	}
	return terminals, next, err
}
