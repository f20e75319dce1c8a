package store

import (
	"database/sql"
	"strings"
	"time"

	"berth/backend/api"
)

// Approval is a request for permission, pending or settled.
type Approval struct {
	ID, Terminal               int64
	Run                        int
	Key                        string
	Status                     api.ApprovalStatus
	AskedAt, Deadline, EvictAt time.Time
	Hooked                     bool   // an agent's hook asked, not a script
	Awaited                    bool   // its asker waits for the answer
	Digest                     string // by which the agent's later events name it
	Answerable, Truncated      bool
	Alerted                    bool // its one notification has been handed out
	Kind                       api.ApprovalKind
	Tool, Path, Text           string
	Unsandboxed                bool
	Always                     string // what may be allowed from now on
	AllowedAlways              bool
	Reason                     string // why it was denied
}

const approvalColumns = `terminal, run, key, status, asked_at, deadline, evict_at, hooked, digest,
	answerable, truncated, alerted, kind, tool, path, text, awaited, unsandboxed, always, allowed_always, reason`

func (tx *Tx) approvals(rest string, args ...any) ([]Approval, error) {
	return list(tx, func(rows *sql.Rows) (a Approval, err error) {
		err = rows.Scan(&a.ID, &a.Terminal, &a.Run, &a.Key, &a.Status, stamp{&a.AskedAt}, stamp{&a.Deadline}, stamp{&a.EvictAt},
			&a.Hooked, &a.Digest, &a.Answerable, &a.Truncated, &a.Alerted, &a.Kind, &a.Tool, &a.Path, &a.Text, &a.Awaited,
			&a.Unsandboxed, &a.Always, &a.AllowedAlways, &a.Reason)
		return a, err
	}, "SELECT id, "+approvalColumns+" FROM approvals WHERE "+rest, args...)
}

// PendingApprovals returns the pending approvals, oldest first.
func (tx *Tx) PendingApprovals() ([]Approval, error) {
	return tx.approvals("status = ? ORDER BY id", api.ApprovalPending)
}

// ApprovalsAfter returns the next few approvals after an id, pending or settled.
func (tx *Tx) ApprovalsAfter(id int64) ([]Approval, error) {
	return tx.approvals("id > ? ORDER BY id LIMIT ?", id, batchSize)
}

// Approval returns one approval, whose ID is 0 if there is none.
func (tx *Tx) Approval(id int64) (Approval, error) { return only(tx.approvals("id = ?", id)) }

// ApprovalByKey returns what a run asked under a key. Its ID is 0 if there is none.
func (tx *Tx) ApprovalByKey(terminal int64, run int, key string) (Approval, error) {
	return only(tx.approvals("terminal = ? AND run = ? AND key = ?", terminal, run, key))
}

// AddApproval stores a new approval, and returns its id.
func (tx *Tx) AddApproval(a Approval) (id int64, err error) {
	err = tx.row("INSERT INTO approvals ("+approvalColumns+") VALUES (?"+strings.Repeat(", ?", strings.Count(approvalColumns, ","))+") RETURNING id",
		a.Terminal, a.Run, a.Key, a.Status, micros(a.AskedAt), micros(a.Deadline), micros(a.EvictAt),
		a.Hooked, a.Digest, a.Answerable, a.Truncated, a.Alerted, a.Kind, a.Tool, a.Path, a.Text, a.Awaited,
		a.Unsandboxed, a.Always, a.AllowedAlways, a.Reason).Scan(&id)
	return id, err
}

// SetApproval stores what can change of an approval.
func (tx *Tx) SetApproval(a Approval) error {
	return tx.exec("UPDATE approvals SET status = ?, answerable = ?, alerted = ?, awaited = ?, allowed_always = ?, reason = ? WHERE id = ?",
		a.Status, a.Answerable, a.Alerted, a.Awaited, a.AllowedAlways, a.Reason, a.ID)
}

// EvictApprovals deletes the approvals whose time has come, and returns when the next one's does.
func (tx *Tx) EvictApprovals(now time.Time) (next time.Time, err error) {
	if err := tx.exec("DELETE FROM approvals WHERE evict_at <= ?", micros(now)); err != nil {
		return next, err
	}
	err = tx.row("SELECT min(evict_at) FROM approvals").Scan(stamp{&next})
	return next, err
}
