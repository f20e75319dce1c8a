package store

// AddRepository says that a repository is about to get a ref of Berth's.
func (tx *Tx) AddRepository(path string) error {
	return tx.exec("INSERT OR IGNORE INTO repositories VALUES (?, 0)", []byte(path))
}

// UntidyRepositories returns those that may have a ref which nothing needs.
func (tx *Tx) UntidyRepositories() ([]string, error) {
	return list(tx, column[string], "SELECT path FROM repositories WHERE untidy")
}

// NeededStates returns the states of a repository that anything stored names.
func (tx *Tx) NeededStates(repository string) (map[string]bool, error) {
	states, err := list(tx, column[string], `WITH own AS (SELECT id FROM checkouts WHERE repository = ?1)
		SELECT before FROM checkpoints WHERE repository = ?1 UNION SELECT after FROM checkpoints WHERE repository = ?1
		UNION SELECT before FROM undos WHERE checkout IN own UNION SELECT after FROM undos WHERE checkout IN own
		UNION SELECT state FROM comments WHERE checkout IN own UNION SELECT state FROM reviews WHERE checkout IN own`, []byte(repository))
	needed := map[string]bool{}
	for _, state := range states {
		if state != "" {
			needed[state] = true
		}
	}
	return needed, err
}

// SetUntidy marks a repository, or takes the mark off.
func (tx *Tx) SetUntidy(path string, untidy bool) error {
	return tx.exec("UPDATE repositories SET untidy = ? WHERE path = ?", untidy, []byte(path))
}

// DeleteRepository says that a repository has no ref of Berth's.
func (tx *Tx) DeleteRepository(path string) error {
	return tx.exec("DELETE FROM repositories WHERE path = ?", []byte(path))
}
