CREATE TABLE calls (
    id          TEXT PRIMARY KEY,
    started_at  INTEGER NOT NULL, -- Unix milliseconds
    incoming    INTEGER NOT NULL,
    far_number  TEXT,             -- E.164, on a phone call whose other party has one
    complete    INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX calls_by_start ON calls (started_at);
CREATE INDEX calls_by_far_number ON calls (far_number, started_at);

CREATE TABLE events (
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    record  TEXT NOT NULL,        -- JSON
    PRIMARY KEY (call_id, seq)
) STRICT;

-- A row is written before Twilio is asked, so that no crash can lead to a second message.
CREATE TABLE messages (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    record  TEXT NOT NULL         -- JSON
) STRICT;

-- One row for each call that counts toward a limit. It names no call, so it can outlive one.
CREATE TABLE usage (
    started_at INTEGER NOT NULL,  -- Unix milliseconds
    incoming   INTEGER NOT NULL
) STRICT;
