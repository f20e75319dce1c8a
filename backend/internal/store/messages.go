package store

import (
	"database/sql"
	"time"

	"berth/backend/api"
)

// Message is a delegation or a reply. An end of 0 is a person. A closed terminal's are kept as JSON,
// so the names of its fields are fixed.
type Message struct {
	ID          int64
	Key         string // of the request that made it
	From, To    int64
	FromProgram bool   // From is 0, yet no person: a program outside any terminal
	Abroad      string `json:",omitempty"` // with FromProgram: the sender, as NAME:ID of another machine
	Thread      int64  // the delegation that it answers, or 0
	At          time.Time
	Reply       bool
	Answered    bool        // a delegation that has had a reply, threaded or late
	Queued      bool        // it is yet to be typed
	Pending     bool        // a delegation that still threads its first reply
	Outcome     api.Outcome // of the turn that a delegation began, if that gave no reply
	Text        string
}

// Describe returns the message as clients see it.
func (m Message) Describe() api.Message {
	d := api.Message{
		ID: FormatID(m.ID), From: FormatID(m.From), To: FormatID(m.To), Text: m.Text, At: m.At,
		Reply: m.Reply, Queued: m.Queued, Pending: m.Pending, FromProgram: m.FromProgram, Abroad: m.Abroad, Outcome: m.Outcome,
	}
	if m.Thread != 0 {
		d.Thread = new(FormatID(m.Thread))
	}
	return d
}

// fromPerson selects the messages that a person sent.
const fromPerson = "(sender = 0 AND NOT from_program)"

func (tx *Tx) messages(rest string, args ...any) ([]Message, error) {
	return list(tx, func(rows *sql.Rows) (m Message, err error) {
		err = rows.Scan(&m.ID, &m.From, &m.To, &m.Thread, stamp{&m.At}, &m.Reply, &m.Answered, &m.Queued, &m.Pending, &m.FromProgram, &m.Abroad, &m.Outcome, &m.Text)
		return m, err
	}, `SELECT id, sender, target, thread, at, reply, answered, queued,
		EXISTS (SELECT 1 FROM delegations WHERE message = id), from_program, abroad, outcome, text FROM messages WHERE `+rest, args...)
}

// MessagesAfter returns the next few messages after an id. Here and below, a terminal other than 0
// selects those from or to it.
func (tx *Tx) MessagesAfter(terminal, id int64) ([]Message, error) {
	return tx.messages("id > ?2 AND ?1 IN (0, sender, target) ORDER BY id LIMIT ?3", terminal, id, batchSize)
}

// BeforeNewestMessages returns the id after which only so many messages are left.
func (tx *Tx) BeforeNewestMessages(terminal int64, count int) (int64, error) {
	return only(list(tx, column[int64],
		"SELECT id FROM messages WHERE ?1 IN (0, sender, target) ORDER BY id DESC LIMIT 1 OFFSET ?2", terminal, count))
}

// Message returns one message. Here and below, its ID is 0 if there is none.
func (tx *Tx) Message(id int64) (Message, error) { return only(tx.messages("id = ?", id)) }

// MessageByKey returns the message that a sender's request made.
func (tx *Tx) MessageByKey(from int64, key string) (Message, error) {
	if key == "" {
		return Message{}, nil
	}
	return only(tx.messages("sender = ? AND request_key = ?", from, key))
}

// ReplyTo returns the reply that is threaded under a delegation.
func (tx *Tx) ReplyTo(id int64) (Message, error) {
	return only(tx.messages("thread = ? AND thread != 0", id))
}

// LastMessageTo returns the newest message to a terminal.
func (tx *Tx) LastMessageTo(terminal int64) (Message, error) {
	return only(tx.messages("target = ? ORDER BY id DESC LIMIT 1", terminal))
}

// NextQueued returns the oldest message that is yet to be typed into a terminal. While its queue is
// paused, a person's are passed over.
func (tx *Tx) NextQueued(terminal int64, paused bool) (Message, error) {
	return only(tx.messages("queued AND target = ? AND NOT (? AND "+fromPerson+") ORDER BY id LIMIT 1", terminal, paused))
}

// Queued counts the messages that are yet to be typed: into one terminal, and in all.
func (tx *Tx) Queued(terminal int64) (here, all int, err error) {
	err = tx.row("SELECT coalesce(sum(target = ?), 0), count(*) FROM messages WHERE queued", terminal).Scan(&here, &all)
	return here, all, err
}

// Unqueue records that a message has reached its target. A delegation's wait for a reply begins
// again, even if it had gone stale, unless mostPending others are waiting.
func (tx *Tx) Unqueue(id int64, now time.Time, mostPending int) error {
	err := tx.exec(`INSERT OR REPLACE INTO delegations SELECT id, sender, target, ?2 FROM messages
		WHERE id = ?1 AND queued AND NOT reply AND NOT answered AND target IN (SELECT id FROM terminals)
		AND (SELECT count(*) FROM delegations WHERE message != ?1) < ?3`, id, micros(now), mostPending)
	if err != nil {
		return err
	}
	return tx.exec("UPDATE messages SET queued = 0 WHERE id = ?", id)
}

// SetOutcome records how the turn that a delegation began has ended, unless it was answered.
func (tx *Tx) SetOutcome(id int64, outcome api.Outcome) error {
	return tx.exec("UPDATE messages SET outcome = ? WHERE id = ? AND NOT reply AND NOT answered", outcome, id)
}

// AddMessage stores m, and its delegation if it is Pending. Beyond keep messages that are not
// pending, the oldest of them that are not queued go.
func (tx *Tx) AddMessage(m Message, keep int) (id int64, err error) {
	err = tx.row(`INSERT INTO messages (request_key, sender, target, thread, at, reply, answered, queued, from_program, abroad, text)
		VALUES (nullif(?, ''), ?, ?, ?, ?, ?, 0, ?, ?, ?, ?) RETURNING id`,
		m.Key, m.From, m.To, m.Thread, micros(m.At), m.Reply, m.Queued, m.FromProgram, m.Abroad, m.Text).Scan(&id)
	if err == nil && m.Pending {
		err = tx.exec("INSERT INTO delegations VALUES (?, ?, ?, ?)", id, m.From, m.To, micros(m.At))
	}
	if err == nil && id > int64(keep) {
		err = tx.exec(`DELETE FROM messages WHERE id IN (SELECT id FROM messages WHERE NOT queued
			AND NOT EXISTS (SELECT 1 FROM delegations WHERE message = id) ORDER BY id
			LIMIT max((SELECT count(*) FROM messages) - (SELECT count(*) FROM delegations) - ?, 0))`, keep)
	}
	return id, err
}

func (tx *Tx) delegations(rest string, args ...any) ([]Message, error) {
	return list(tx, func(rows *sql.Rows) (m Message, err error) {
		m.Pending = true
		err = rows.Scan(&m.ID, &m.From, &m.To, stamp{&m.At})
		return m, err
	}, "SELECT message, sender, target, at FROM delegations WHERE "+rest, args...)
}

// Delegation returns a pending delegation, without its text.
func (tx *Tx) Delegation(id int64) (Message, error) { return only(tx.delegations("message = ?", id)) }

// OldestDelegation is Delegation for the oldest that is pending for a terminal.
func (tx *Tx) OldestDelegation(terminal int64) (Message, error) {
	return only(tx.delegations("target = ? ORDER BY message LIMIT 1", terminal))
}

// Answer records a delegation's first reply: it is no longer pending, nor to be typed.
func (tx *Tx) Answer(id int64) error {
	if err := tx.exec("DELETE FROM delegations WHERE message = ?", id); err != nil {
		return err
	}
	return tx.exec("UPDATE messages SET answered = 1, queued = 0, outcome = '' WHERE id = ?", id)
}

// DropOrphanMessages deletes the messages that have no terminal left at either end. Those for a
// terminal that is gone are no longer queued or pending. That begins when its close is due.
func (tx *Tx) DropOrphanMessages(now time.Time) error {
	const gone = " NOT IN (SELECT id FROM terminals WHERE closing_at IS NULL OR closing_at > ?1)"
	for _, statement := range []string{
		"DELETE FROM delegations WHERE target" + gone,
		"UPDATE messages SET queued = 0 WHERE queued AND target" + gone,
	} {
		if err := tx.exec(statement, micros(now)); err != nil {
			return err
		}
	}
	return tx.exec("DELETE FROM messages WHERE sender NOT IN (SELECT id FROM terminals) AND target NOT IN (SELECT id FROM terminals)")
}

// RestoreMessages gives a reopened terminal the messages that it had under its old id.
func (tx *Tx) RestoreMessages(kept []Message, old, terminal int64) error {
	for _, m := range kept {
		err := tx.exec(`INSERT OR IGNORE INTO messages (id, sender, target, thread, at, reply, answered, queued, from_program, abroad, outcome, text)
			VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?)`, m.ID, m.From, m.To, m.Thread, micros(m.At), m.Reply, m.Answered, m.FromProgram, m.Abroad, m.Outcome, m.Text)
		if err != nil {
			return err
		}
	}
	return tx.exec(`UPDATE messages SET sender = iif(sender = ?1, ?2, sender), target = iif(target = ?1, ?2, target)
		WHERE ?1 IN (sender, target)`, old, terminal)
}

// EvictDelegations deletes the pending delegations that are as old as life. It returns how many,
// and when the next one will be.
func (tx *Tx) EvictDelegations(life time.Duration, now time.Time) (n int64, next time.Time, err error) {
	return tx.evictByAge("delegations", life, now)
}

// EvictMessages is EvictDelegations for messages.
func (tx *Tx) EvictMessages(life time.Duration, now time.Time) (n int64, next time.Time, err error) {
	return tx.evictByAge("messages", life, now)
}

func (tx *Tx) evictByAge(table string, life time.Duration, now time.Time) (n int64, next time.Time, err error) {
	// A time in the future, after the clock was set back, would never age.
	if err := tx.exec("UPDATE "+table+" SET at = ?1 WHERE at > ?1", micros(now)); err != nil {
		return 0, next, err
	}
	if n, err = tx.change("DELETE FROM "+table+" WHERE at <= ?", micros(now.Add(-life))); err == nil {
		err = tx.row("SELECT min(at) FROM " + table).Scan(stamp{&next})
	}
	if !next.IsZero() {
		next = next.Add(life)
	}
	return n, next, err
}
