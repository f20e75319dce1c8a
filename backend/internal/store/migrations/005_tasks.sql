-- The command of berth.toml that it runs, and what is to follow it: a JSON object, or empty.
ALTER TABLE terminals ADD COLUMN duty TEXT NOT NULL DEFAULT '';

-- Paths are BLOBs, as they need not be UTF-8. A "state" is the id of a git tree.

-- A checkout of which Berth keeps anything. All of that goes with this row.
CREATE TABLE checkouts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    root       BLOB NOT NULL UNIQUE,
    project    BLOB NOT NULL,
    repository BLOB NOT NULL,     -- the folder of its objects and refs
    seen_at    INTEGER NOT NULL   -- when it was last known to exist
) STRICT;

-- A fixed set of kinds, such as its port.
CREATE TABLE checkout_notes (
    checkout INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    value    TEXT NOT NULL,       -- JSON
    PRIMARY KEY (checkout, kind)
) STRICT;

-- The commands that a person has allowed, by the SHA-256 of their text.
CREATE TABLE trusted (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project BLOB NOT NULL,
    digest  TEXT NOT NULL,
    UNIQUE (project, digest)
) STRICT;

-- The repositories that may have refs of Berth's, which keep states from being collected.
CREATE TABLE repositories (
    path   BLOB PRIMARY KEY,
    untidy INTEGER NOT NULL       -- some of them may no longer be needed
) STRICT;

-- No foreign keys: a checkpoint stays while the history keeps its turn, and outlives its worktree.
CREATE TABLE checkpoints (
    turn       INTEGER PRIMARY KEY,
    terminal   INTEGER NOT NULL,
    root       BLOB NOT NULL,
    repository BLOB NOT NULL,
    before     TEXT NOT NULL,     -- a state, or empty
    after      TEXT NOT NULL,
    missing    TEXT NOT NULL,
    shared     INTEGER NOT NULL,
    total      INTEGER NOT NULL,
    left_out   TEXT NOT NULL,     -- JSON array
    files      TEXT NOT NULL      -- JSON array
) STRICT;
CREATE INDEX checkpoints_by_repository ON checkpoints (repository, before, after);
CREATE INDEX checkpoints_by_terminal ON checkpoints (terminal);
CREATE INDEX checkpoints_open ON checkpoints (root) WHERE after = '';

-- It is stored before any file is changed, so that the next host can finish it.
CREATE TABLE undos (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    checkout INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    at       INTEGER NOT NULL,
    turn     INTEGER NOT NULL,    -- the turn that it undoes, or 0
    restores INTEGER NOT NULL,    -- the undo that it restores, or 0
    path     BLOB NOT NULL,
    hunk     INTEGER NOT NULL,
    files    INTEGER NOT NULL,
    before   TEXT NOT NULL,
    after    TEXT NOT NULL,
    finished INTEGER NOT NULL
) STRICT;
CREATE INDEX undos_by_checkout ON undos (checkout);
CREATE INDEX undos_by_turn ON undos (turn);
CREATE INDEX undos_by_restored ON undos (restores);
CREATE INDEX undos_by_time ON undos (at);

-- Its place is a line of a file in one state, from which its place in any other is worked out.
CREATE TABLE comments (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    checkout    INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    request_key TEXT NOT NULL,
    state       TEXT NOT NULL,
    path        BLOB NOT NULL,
    line        INTEGER NOT NULL,
    removed     INTEGER NOT NULL,
    sent        INTEGER NOT NULL,
    code        TEXT NOT NULL,
    text        TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_checkout ON comments (checkout);

CREATE TABLE viewed (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    checkout INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    path     BLOB NOT NULL,
    content  TEXT NOT NULL,       -- its mode and id, when it was viewed
    UNIQUE (checkout, path)
) STRICT;

-- The state that was last reviewed.
CREATE TABLE reviews (
    checkout INTEGER PRIMARY KEY REFERENCES checkouts ON DELETE CASCADE,
    state    TEXT NOT NULL,
    base     TEXT NOT NULL,       -- the state that it was then measured against
    at       INTEGER NOT NULL
) STRICT;

-- Whatever lets go of a state marks its repository.
CREATE TRIGGER checkpoint_deleted AFTER DELETE ON checkpoints BEGIN
    UPDATE repositories SET untidy = 1 WHERE path = old.repository;
END;
CREATE TRIGGER checkout_deleted AFTER DELETE ON checkouts BEGIN
    UPDATE repositories SET untidy = 1 WHERE path = old.repository;
END;
CREATE TRIGGER undo_deleted AFTER DELETE ON undos BEGIN
    UPDATE repositories SET untidy = 1 WHERE path = (SELECT repository FROM checkouts WHERE id = old.checkout);
END;
CREATE TRIGGER comment_deleted AFTER DELETE ON comments BEGIN
    UPDATE repositories SET untidy = 1 WHERE path = (SELECT repository FROM checkouts WHERE id = old.checkout);
END;
CREATE TRIGGER review_replaced AFTER UPDATE ON reviews BEGIN
    UPDATE repositories SET untidy = 1 WHERE path = (SELECT repository FROM checkouts WHERE id = old.checkout);
END;
