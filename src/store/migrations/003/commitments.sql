-- 1 if its date may have been misheard.
ALTER TABLE commitments ADD COLUMN is_doubtful INTEGER NOT NULL DEFAULT 0;

-- Indexing them again copies that from their summaries.
UPDATE calls SET is_indexed = 0 WHERE id IN (SELECT call_id FROM commitments WHERE due IS NOT NULL);
