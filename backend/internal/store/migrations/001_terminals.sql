-- Times are Unix microseconds.

-- AUTOINCREMENT, because a reused id would hand a new terminal an old one's journal and token.
CREATE TABLE terminals (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    request_key TEXT NOT NULL,
    name        TEXT NOT NULL,
    project     TEXT NOT NULL,
    dir         TEXT NOT NULL,    -- where it was started
    cwd         TEXT NOT NULL,    -- where it was last seen
    command     TEXT NOT NULL,    -- JSON array
    env         TEXT NOT NULL,    -- JSON array of KEY=VALUE
    path        TEXT NOT NULL,
    shell       INTEGER NOT NULL,
    restart     INTEGER NOT NULL,
    pid         INTEGER NOT NULL,
    run         INTEGER NOT NULL,
    status      TEXT NOT NULL,
    exit_code   INTEGER NOT NULL,
    problem     TEXT NOT NULL,
    generation  INTEGER NOT NULL,
    cols        INTEGER NOT NULL,
    rows        INTEGER NOT NULL,
    title       TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    closing_at  INTEGER,
    restart_at  INTEGER,
    settles_at  INTEGER
) STRICT;

-- Attempts go with the row, so no view can outlive its own limit and nothing else can lift it.
CREATE TABLE attempts (
    policy   TEXT NOT NULL,
    terminal INTEGER REFERENCES terminals ON DELETE CASCADE,
    peer     INTEGER REFERENCES terminals ON DELETE CASCADE,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX attempts_by_terminal ON attempts (terminal, policy, peer, at);
CREATE INDEX attempts_by_peer ON attempts (peer);
CREATE INDEX attempts_by_time ON attempts (policy, at);

-- No foreign key: the journal explains terminals that are gone.
CREATE TABLE journal (
    seq      INTEGER PRIMARY KEY AUTOINCREMENT,
    at       INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    terminal INTEGER,
    count    INTEGER NOT NULL,
    detail   TEXT NOT NULL,       -- JSON object
    fold     TEXT,                -- equal for events that may share an entry
    since    INTEGER              -- when this run of like events began
) STRICT;
CREATE INDEX journal_by_time ON journal (at);
CREATE INDEX journal_by_fold ON journal (fold, seq) WHERE fold IS NOT NULL;

-- A fixed set of keys, such as the layout.
CREATE TABLE documents (
    key   TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;
