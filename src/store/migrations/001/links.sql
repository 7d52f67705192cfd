
-- The link that each side of a call joined with. One that nobody has used is not stored at all.
CREATE TABLE links (
    call_id   TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    side      TEXT NOT NULL,
    minted_at INTEGER NOT NULL,   -- Unix milliseconds; this link and all older ones are spent
    holder    BLOB NOT NULL,      -- SHA-256 of the link and the key of the tab that used it
    PRIMARY KEY (call_id, side)
) STRICT;
