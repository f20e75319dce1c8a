-- The machines themselves are in the document "machines", and are known here by their numbers.

-- What was last seen of another machine's terminal. It goes when that machine says so, or is removed.
CREATE TABLE sightings (
    machine     INTEGER NOT NULL,
    terminal    TEXT NOT NULL,            -- NAME:ID
    description TEXT NOT NULL,            -- JSON
    screen      TEXT NOT NULL DEFAULT '', -- JSON, or empty
    PRIMARY KEY (machine, terminal)
) STRICT;

-- A delegation to another machine, whose reply is yet to be fetched for a terminal here.
CREATE TABLE errands (
    message TEXT PRIMARY KEY, -- NAME:ID
    sender  INTEGER NOT NULL REFERENCES terminals ON DELETE CASCADE
) STRICT;

-- The sender as NAME:ID, where that is a terminal of another machine.
ALTER TABLE messages ADD COLUMN abroad TEXT NOT NULL DEFAULT '';
