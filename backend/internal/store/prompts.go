package store

import "database/sql"

// Prompt is one of a person's own, which waits to be typed into an agent.
type Prompt struct {
	ID, Terminal int64
	Key          string // of the request that made it
	Text         string
}

func (tx *Tx) prompts(rest string, args ...any) ([]Prompt, error) {
	return list(tx, func(rows *sql.Rows) (p Prompt, err error) {
		err = rows.Scan(&p.ID, &p.Terminal, &p.Key, &p.Text)
		return p, err
	}, "SELECT id, terminal, request_key, text FROM prompts WHERE "+rest, args...)
}

// Prompts returns a terminal's queue, in order.
func (tx *Tx) Prompts(terminal int64) ([]Prompt, error) {
	return tx.prompts("terminal = ? ORDER BY place", terminal)
}

// NextPrompt returns the first of a terminal's queue. Here and below, its ID is 0 if there is none.
func (tx *Tx) NextPrompt(terminal int64) (Prompt, error) {
	return only(tx.prompts("terminal = ? ORDER BY place LIMIT 1", terminal))
}

// Prompt returns one prompt.
func (tx *Tx) Prompt(id int64) (Prompt, error) { return only(tx.prompts("id = ?", id)) }

// PromptByKey returns the prompt that a request made, while it waits.
func (tx *Tx) PromptByKey(terminal int64, key string) (Prompt, error) {
	return only(tx.prompts("terminal = ? AND request_key = ? AND request_key != ''", terminal, key))
}

// Waiting counts what a person has queued for a terminal: prompts, and messages.
func (tx *Tx) Waiting(terminal int64) (prompts, messages int, err error) {
	err = tx.row(`SELECT (SELECT count(*) FROM prompts WHERE terminal = ?1),
		(SELECT count(*) FROM messages WHERE queued AND target = ?1 AND `+fromPerson+")", terminal).Scan(&prompts, &messages)
	return prompts, messages, err
}

// AddPrompt stores p at the end of its queue.
func (tx *Tx) AddPrompt(p Prompt) (id int64, err error) {
	err = tx.row(`INSERT INTO prompts (terminal, place, request_key, text)
		VALUES (?1, (SELECT coalesce(max(place), 0) + 1 FROM prompts WHERE terminal = ?1), ?2, ?3) RETURNING id`, p.Terminal, p.Key, p.Text).Scan(&id)
	return id, err
}

// SetPrompt gives a prompt another text.
func (tx *Tx) SetPrompt(id int64, text string) error {
	return tx.exec("UPDATE prompts SET text = ? WHERE id = ?", text, id)
}

// MovePrompt makes p the one at a place of its queue, from 1, or else the last.
func (tx *Tx) MovePrompt(p Prompt, place int) error {
	return tx.exec(`WITH others AS MATERIALIZED (SELECT id, row_number() OVER (ORDER BY place) AS n FROM prompts WHERE terminal = ?1 AND id != ?2)
		UPDATE prompts SET place = coalesce((SELECT n + (n >= ?3) FROM others WHERE others.id = prompts.id), ?3) WHERE terminal = ?1`,
		p.Terminal, p.ID, place)
}

// DeletePrompt takes a prompt off its queue.
func (tx *Tx) DeletePrompt(id int64) error { return tx.exec("DELETE FROM prompts WHERE id = ?", id) }
