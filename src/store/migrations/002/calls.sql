-- The order of calls, which a clock that steps back cannot upset. `VACUUM` may renumber rowids.
ALTER TABLE calls ADD COLUMN position INTEGER;
-- E.164. Whom the call was with, whether or not Ghost dialled them.
ALTER TABLE calls ADD COLUMN party TEXT;
-- IANA. The user's, at the time.
ALTER TABLE calls ADD COLUMN time_zone TEXT;
-- 0 if only its outline could be stored.
ALTER TABLE calls ADD COLUMN whole INTEGER NOT NULL DEFAULT 1;
-- 1 once `search` and `commitments` have it.
ALTER TABLE calls ADD COLUMN is_indexed INTEGER NOT NULL DEFAULT 0;

UPDATE calls SET position = rowid, party = far_number;

CREATE UNIQUE INDEX calls_by_position ON calls (position);
CREATE INDEX calls_by_party ON calls (party, position);
CREATE INDEX calls_unfinished ON calls (position) WHERE NOT complete;
CREATE INDEX calls_unindexed ON calls (position) WHERE NOT is_indexed;

CREATE TRIGGER call_added AFTER INSERT ON calls BEGIN
    UPDATE calls
    SET position = (SELECT ifnull(max(position), 0) + 1 FROM calls),
        party = ifnull(party, far_number)
    WHERE id = new.id;
END;

-- Its rowid is a call's position. Trigrams find any part of a word or a number, in any script.
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1'
);

CREATE TRIGGER call_forgotten AFTER DELETE ON calls WHEN old.is_indexed BEGIN
    DELETE FROM search WHERE rowid = old.position;
END;

CREATE TRIGGER call_changed AFTER UPDATE OF is_indexed ON calls
WHEN old.is_indexed AND NOT new.is_indexed BEGIN
    DELETE FROM search WHERE rowid = old.position;
END;

-- Has a row while bytes that were taken out may still be in the file.
CREATE TABLE unscrubbed (pending INTEGER) STRICT;
