-- A pairing link that has not been opened.
CREATE TABLE invitations (
    digest  BLOB PRIMARY KEY,     -- SHA-256 of its token
    made_at INTEGER NOT NULL      -- Unix milliseconds
) STRICT;

CREATE TABLE devices (
    id        TEXT PRIMARY KEY,
    name      TEXT NOT NULL,
    digest    BLOB NOT NULL UNIQUE, -- SHA-256 of its token
    paired_at INTEGER NOT NULL,     -- Unix milliseconds
    seen_at   INTEGER NOT NULL
) STRICT;
