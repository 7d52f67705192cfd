CREATE TABLE contacts (
    id     INTEGER PRIMARY KEY,
    folded TEXT NOT NULL UNIQUE,  -- The name, without letter case or accents
    name   TEXT NOT NULL,
    number TEXT NOT NULL,         -- E.164
    email  TEXT
) STRICT;

CREATE INDEX contacts_by_number ON contacts (number);

CREATE TABLE facts (
    contact_id INTEGER REFERENCES contacts (id) ON DELETE CASCADE, -- Null for everyone
    folded     TEXT NOT NULL,     -- The label, without letter case or accents
    label      TEXT NOT NULL,
    value      TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX facts_by_label ON facts (ifnull(contact_id, 0), folded);

-- A summary as the user has mended it. The original stays in `events`.
CREATE TABLE corrections (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    record  TEXT NOT NULL         -- JSON
) STRICT;

-- Copied from summaries, with what has since become of each.
CREATE TABLE commitments (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    call_id        TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    serial         INTEGER NOT NULL, -- Within the call. A correction does not change it
    turn           INTEGER NOT NULL,
    is_yours       INTEGER NOT NULL,
    text           TEXT NOT NULL,
    quote          TEXT NOT NULL,
    due            TEXT,             -- ISO 8601
    done           INTEGER NOT NULL DEFAULT 0,
    raised_at_home INTEGER NOT NULL DEFAULT 0,
    raised_in_chat INTEGER NOT NULL DEFAULT 0,
    UNIQUE (call_id, serial)
) STRICT;

CREATE INDEX commitments_open ON commitments (due IS NULL, due, id) WHERE NOT done;
CREATE INDEX commitments_for_home ON commitments (due) WHERE NOT done AND NOT raised_at_home;
CREATE INDEX commitments_for_chat ON commitments (due) WHERE NOT done AND NOT raised_in_chat;
