-- A row is written before Hermes is asked, so that no crash can have a call's chores done twice.
CREATE TABLE handoffs (
    call_id   TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    handed_at INTEGER NOT NULL    -- Unix milliseconds
) STRICT;
