-- An agent made this terminal, so its programs have an agent's rights.
ALTER TABLE terminals ADD COLUMN by_agent INTEGER NOT NULL DEFAULT 0;

-- Its asker waits for the answer, so the card goes when the asker does.
ALTER TABLE approvals ADD COLUMN awaited INTEGER NOT NULL DEFAULT 0;

-- Its sender, 0, is a program outside any terminal and not a person.
ALTER TABLE messages ADD COLUMN from_program INTEGER NOT NULL DEFAULT 0;

-- How a state became known is stored as a code, in place of the sentence that a person reads.
WITH codes (sentence, code) AS (VALUES
    ('nothing has been reported', 'nothing'),
    ('the program said so with `berth state`', 'report'),
    ('the program''s status report (OSC 7501)', 'status'),
    ('the agent''s hooks', 'hook'),
    ('the terminal''s title', 'title'),
    ('the program''s progress report (OSC 9;4)', 'progress'),
    ('the shell''s prompt marks (OSC 133)', 'marks'),
    ('the foreground process', 'job'),
    ('the program ended', 'exit'),
    ('an approval is pending', 'card'),
    ('the program rang the bell', 'bell'),
    ('the program sent a notification', 'notice'))
UPDATE activities SET record = json_replace(record,
    '$.source', (SELECT code FROM codes WHERE sentence = record ->> 'source'),
    '$.call', (SELECT code FROM codes WHERE sentence = record ->> 'call'))
WHERE json_valid(record);
