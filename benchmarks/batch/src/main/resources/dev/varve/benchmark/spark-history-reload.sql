-- Stored rows are shuffled only as a key and a hash. The MERGE of spark-history-merge.sql follows.
CACHE TABLE steps AS
SELECT explode(CASE
    WHEN old_hash IS NULL THEN array('open') WHEN new_hash IS NULL THEN array('close') ELSE array('close', 'open') END)
    AS action,
  ${columns}, (SELECT CAST(min(ts) AS TIMESTAMP) FROM parquet.`${raw}/LOAD*.parquet`) AS _valid_from,
  CAST(NULL AS TIMESTAMP) AS _valid_to, true AS _is_current
FROM (
  SELECT /*+ SHUFFLE_HASH(stored) */ *
  FROM (SELECT *, xxhash64(${columns}) AS new_hash FROM parquet.`${raw}/LOAD*.parquet`)
  FULL JOIN (SELECT id, xxhash64(${columns}) AS old_hash FROM ${table} WHERE _is_current) stored USING (id)
  WHERE new_hash IS DISTINCT FROM old_hash);
