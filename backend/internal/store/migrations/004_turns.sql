-- The profile that it was started as.
ALTER TABLE terminals ADD COLUMN agent TEXT NOT NULL DEFAULT '';

-- Its close is to keep nothing in the history.
ALTER TABLE terminals ADD COLUMN forget INTEGER NOT NULL DEFAULT 0;

ALTER TABLE approvals ADD COLUMN unsandboxed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approvals ADD COLUMN always TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN allowed_always INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approvals ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- How the turn that a delegation began ended, if it gave no reply.
ALTER TABLE messages ADD COLUMN outcome TEXT NOT NULL DEFAULT '';

-- The texts come last, so that counting and listing need not read past them.
CREATE TABLE turns (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    terminal   INTEGER NOT NULL REFERENCES terminals ON DELETE CASCADE,
    began_at   INTEGER NOT NULL,
    ended_at   INTEGER,
    outcome    TEXT NOT NULL,
    line       INTEGER NOT NULL,
    tokens_in  INTEGER NOT NULL,
    tokens_out INTEGER NOT NULL,
    unseen     INTEGER NOT NULL,
    prompt     TEXT NOT NULL,
    final      TEXT NOT NULL
) STRICT;
CREATE INDEX turns_by_terminal ON turns (terminal, id);
CREATE INDEX turns_unseen ON turns (terminal) WHERE unseen;

-- A person's own prompts that are yet to be typed. The lowest place goes first.
CREATE TABLE prompts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    terminal    INTEGER NOT NULL REFERENCES terminals ON DELETE CASCADE,
    place       INTEGER NOT NULL,
    request_key TEXT NOT NULL,
    text        TEXT NOT NULL
) STRICT;
CREATE INDEX prompts_by_terminal ON prompts (terminal, place);
