package store

import (
	"database/sql"
	"time"
)

// Checkout is a folder of working files, of which Berth keeps something.
type Checkout struct {
	ID         int64
	Root       string
	Project    string
	Repository string
	SeenAt     time.Time // when it was last known to exist
}

// Checkouts returns them all.
func (tx *Tx) Checkouts() ([]Checkout, error) {
	return list(tx, func(rows *sql.Rows) (c Checkout, err error) {
		err = rows.Scan(&c.ID, &c.Root, &c.Project, &c.Repository, stamp{&c.SeenAt})
		return c, err
	}, "SELECT id, root, project, repository, seen_at FROM checkouts")
}

// SaveCheckout stores c under its root, and returns its id.
func (tx *Tx) SaveCheckout(c Checkout) (id int64, err error) {
	err = tx.row(`INSERT INTO checkouts (root, project, repository, seen_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (root) DO UPDATE SET project = excluded.project, repository = excluded.repository, seen_at = excluded.seen_at
		RETURNING id`, []byte(c.Root), []byte(c.Project), []byte(c.Repository), micros(c.SeenAt)).Scan(&id)
	return id, err
}

// DeleteCheckout deletes all that is kept of a checkout.
func (tx *Tx) DeleteCheckout(id int64) error {
	return tx.exec("DELETE FROM checkouts WHERE id = ?", id)
}

// CheckoutNote is one kind of fact about a checkout, as JSON.
type CheckoutNote struct {
	Checkout int64
	Kind     string
	Value    []byte
}

// CheckoutNotes returns them all.
func (tx *Tx) CheckoutNotes() ([]CheckoutNote, error) {
	return list(tx, func(rows *sql.Rows) (n CheckoutNote, err error) {
		err = rows.Scan(&n.Checkout, &n.Kind, &n.Value)
		return n, err
	}, "SELECT checkout, kind, value FROM checkout_notes")
}

// SetCheckoutNote stores a note, or deletes it if it has no value.
func (tx *Tx) SetCheckoutNote(n CheckoutNote) error {
	if n.Value == nil {
		return tx.exec("DELETE FROM checkout_notes WHERE checkout = ? AND kind = ?", n.Checkout, n.Kind)
	}
	return tx.exec("INSERT OR REPLACE INTO checkout_notes VALUES (?, ?, ?)", n.Checkout, n.Kind, string(n.Value))
}

// Trust allows a command in a project, and keeps only the newest so many.
func (tx *Tx) Trust(project, digest string, keep int) error {
	if err := tx.exec("INSERT OR REPLACE INTO trusted (project, digest) VALUES (?, ?)", []byte(project), digest); err != nil {
		return err
	}
	return tx.exec("DELETE FROM trusted WHERE id <= (SELECT id FROM trusted ORDER BY id DESC LIMIT 1 OFFSET ?)", keep)
}

// Trusts reports whether a command is allowed in a project.
func (tx *Tx) Trusts(project, digest string) (trusted bool, err error) {
	err = tx.row("SELECT EXISTS (SELECT 1 FROM trusted WHERE project = ? AND digest = ?)", []byte(project), digest).Scan(&trusted)
	return trusted, err
}

// Distrust takes back all that is allowed in a project.
func (tx *Tx) Distrust(project string) error {
	return tx.exec("DELETE FROM trusted WHERE project = ?", []byte(project))
}
