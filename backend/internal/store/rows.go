package store

import (
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"berth/backend/api"
)

// Row is the only answer to "does this terminal exist?". The keeper holds a copy as JSON, across
// releases, so the keys here are as fixed as the columns.
type Row struct {
	ID      int64    `json:"id"`
	Key     string   `json:"key"` // of the request that made it
	Name    string   `json:"name"`
	Project string   `json:"project"`
	Dir     string   `json:"dir"` // where it was started
	Cwd     string   `json:"cwd"` // where it was last seen
	Command []string `json:"command"`
	Env     []string `json:"env"`
	Path    string   `json:"path"`
	Shell   bool     `json:"shell"`
	Restart bool     `json:"restart"`
	ByAgent bool     `json:"by_agent"`        // an agent made it
	Agent   string   `json:"agent,omitempty"` // the profile that it was started as
	Task
	// Caller may hold secrets, so only the keeper's copy has it.
	Caller     *api.Surroundings `json:"caller,omitempty"`
	FromPage   bool              `json:"from_page,omitempty"` // Caller is the window's
	Forget     bool              `json:"-"`                   // its close is to keep nothing in the history
	PID        int               `json:"-"`
	Run        int               `json:"-"`
	Status     api.Status        `json:"-"`
	ExitCode   int               `json:"-"`
	Problem    string            `json:"-"`
	Generation int               `json:"-"`
	Cols       int               `json:"-"`
	Rows       int               `json:"-"`
	Title      string            `json:"-"`
	CreatedAt  time.Time         `json:"created_at"`
	ClosingAt  time.Time         `json:"-"` // when it is to be deleted
	RestartAt  time.Time         `json:"-"` // when to ask the process budget
	// SettlesAt is set after a death by signal. If the keeper is gone before then, a shutdown did it.
	SettlesAt time.Time `json:"-"`
}

// Task is what a row has to do with berth.toml.
type Task struct {
	Duty  api.Duty `json:"duty,omitzero"` // the command that is its program
	Setup Setup    `json:"setup,omitzero"`
}

// Setup is what has to pass before a row's own program first starts.
type Setup struct {
	Root   string `json:"root"`             // of the checkout, as pathname.Text has it
	Prompt string `json:"prompt,omitempty"` // the agent's first
	Waits  bool   `json:"waits,omitempty"`  // another terminal runs it
	Over   bool   `json:"over,omitempty"`   // it has passed or is skipped, so the next run is the program
}

const rowColumns = `id, request_key, name, project, dir, cwd, command, env, path, shell, restart, pid, run, status,
	exit_code, problem, generation, cols, rows, title, created_at, closing_at, restart_at, settles_at, by_agent, agent, forget, duty`

// saveRow is an upsert: INSERT OR REPLACE would delete the row first, and its budgets with it.
// It leaves the generation alone, which only NextGeneration moves.
var saveRow = `INSERT INTO terminals (` + rowColumns + `) VALUES (?` + strings.Repeat(", ?", strings.Count(rowColumns, ",")) + `)
	ON CONFLICT (id) DO UPDATE SET name = excluded.name, project = excluded.project, cwd = excluded.cwd,
		command = excluded.command, pid = excluded.pid, run = excluded.run, status = excluded.status, exit_code = excluded.exit_code,
		problem = excluded.problem, cols = excluded.cols, rows = excluded.rows, title = excluded.title,
		closing_at = excluded.closing_at, restart_at = excluded.restart_at, settles_at = excluded.settles_at, forget = excluded.forget,
		by_agent = excluded.by_agent, duty = excluded.duty
	RETURNING id`

// SaveRow writes r, and picks an id for it if it has none.
func (tx *Tx) SaveRow(r Row) (id int64, err error) {
	command, _ := json.Marshal(r.Command)
	env, _ := json.Marshal(r.Env)
	var task []byte
	if r.Task != (Task{}) {
		task, _ = json.Marshal(r.Task)
	}
	err = tx.row(saveRow, optional(r.ID), r.Key, r.Name, r.Project, r.Dir, r.Cwd, string(command), string(env),
		r.Path, r.Shell, r.Restart, r.PID, r.Run, r.Status, r.ExitCode, r.Problem, r.Generation, r.Cols, r.Rows,
		r.Title, micros(r.CreatedAt), micros(r.ClosingAt), micros(r.RestartAt), micros(r.SettlesAt), r.ByAgent, r.Agent, r.Forget,
		string(task)).Scan(&id)
	return id, err
}

// Rows returns every row, oldest first.
func (tx *Tx) Rows() ([]Row, error) {
	return list(tx, func(rows *sql.Rows) (r Row, err error) {
		var command, env, task []byte
		err = rows.Scan(&r.ID, &r.Key, &r.Name, &r.Project, &r.Dir, &r.Cwd, &command, &env,
			&r.Path, &r.Shell, &r.Restart, &r.PID, &r.Run, &r.Status, &r.ExitCode, &r.Problem, &r.Generation, &r.Cols, &r.Rows,
			&r.Title, stamp{&r.CreatedAt}, stamp{&r.ClosingAt}, stamp{&r.RestartAt}, stamp{&r.SettlesAt}, &r.ByAgent, &r.Agent, &r.Forget,
			&task)
		// A garbled command costs this row its Restart, not every row its start.
		_ = json.Unmarshal(command, &r.Command)
		_ = json.Unmarshal(env, &r.Env)
		_ = json.Unmarshal(task, &r.Task)
		return r, err
	}, "SELECT "+rowColumns+" FROM terminals ORDER BY id")
}

// DeleteRow is the one statement that removes a terminal, and so its history.
func (tx *Tx) DeleteRow(id int64) error { return tx.exec("DELETE FROM terminals WHERE id = ?", id) }

// Erase deletes the texts that outlast a terminal's row: its messages and its approvals.
func (tx *Tx) Erase(terminal int64) error {
	for _, statement := range []string{
		"DELETE FROM delegations WHERE ?1 IN (sender, target)",
		"DELETE FROM messages WHERE ?1 IN (sender, target)",
		"DELETE FROM approvals WHERE terminal = ?1",
	} {
		if err := tx.exec(statement, terminal); err != nil {
			return err
		}
	}
	return nil
}

// NextGeneration retires a row's view.
func (tx *Tx) NextGeneration(id int64) error {
	return tx.exec("UPDATE terminals SET generation = generation + 1 WHERE id = ?", id)
}

// LastID returns the highest id that a terminal has ever had.
func (tx *Tx) LastID() (int64, error) { return tx.lastID("terminals") }

// ReserveIDs makes sure that no id up to last is given to a new terminal.
func (tx *Tx) ReserveIDs(last int64) error { return tx.reserve("terminals", last) }
