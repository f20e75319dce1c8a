-- What each terminal's program is doing, its conversation, and the alert that no window has taken.
CREATE TABLE activities (
    terminal INTEGER PRIMARY KEY REFERENCES terminals ON DELETE CASCADE,
    record   TEXT NOT NULL        -- JSON object
) STRICT;

-- No foreign key: a settled approval stays as the guard against a second card, until evict_at.
CREATE TABLE approvals (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    terminal   INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    key        TEXT NOT NULL,
    status     TEXT NOT NULL,
    asked_at   INTEGER NOT NULL,
    deadline   INTEGER NOT NULL,
    evict_at   INTEGER NOT NULL,
    hooked     INTEGER NOT NULL,  -- an agent's hook asked, not a script
    digest     TEXT NOT NULL,     -- by which the agent's later events name it
    answerable INTEGER NOT NULL,
    truncated  INTEGER NOT NULL,
    alerted    INTEGER NOT NULL,  -- its one notification has been handed out
    kind       TEXT NOT NULL,
    tool       TEXT NOT NULL,
    path       TEXT NOT NULL,
    text       TEXT NOT NULL,
    UNIQUE (terminal, run, key)
) STRICT;
CREATE INDEX approvals_by_eviction ON approvals (evict_at);

-- No foreign keys: a message outlives either of its ends. An end of 0 is a person.
CREATE TABLE messages (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    request_key TEXT,
    sender      INTEGER NOT NULL,
    target      INTEGER NOT NULL,
    thread      INTEGER NOT NULL, -- the delegation that it answers, or 0
    at          INTEGER NOT NULL,
    reply       INTEGER NOT NULL,
    answered    INTEGER NOT NULL, -- a delegation that has had a reply, threaded or late
    queued      INTEGER NOT NULL, -- it is yet to be typed
    text        TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX messages_by_key ON messages (sender, request_key) WHERE request_key IS NOT NULL;
CREATE INDEX messages_by_thread ON messages (thread) WHERE thread != 0;
CREATE INDEX messages_queued ON messages (target) WHERE queued;
CREATE INDEX messages_by_time ON messages (at);

-- Pending delegations. Each has its sender, because its message may be evicted first.
CREATE TABLE delegations (
    message INTEGER PRIMARY KEY,
    sender  INTEGER NOT NULL,
    target  INTEGER NOT NULL REFERENCES terminals ON DELETE CASCADE,
    at      INTEGER NOT NULL
) STRICT;
CREATE INDEX delegations_by_target ON delegations (target);
CREATE INDEX delegations_by_time ON delegations (at);
