-- For late and repeated changes: the changed keys' stored versions are put in order with them.
CACHE TABLE steps AS
SELECT ${columns}, _valid_from, _valid_to, _valid_to IS NULL AS _is_current, Op
FROM (
  SELECT *, coalesce(lead(_valid_from) OVER (PARTITION BY id ORDER BY _valid_from), ended) AS _valid_to
  FROM (
    SELECT ${columns}, Op, CAST(ts AS TIMESTAMP) AS _valid_from, NULL AS ended FROM parquet.`${raw}/2*.parquet`
    UNION ALL
    SELECT /*+ BROADCAST(changed) */ ${key_and_nulls}, 'stored', _valid_from, _valid_to
    FROM ${table} LEFT SEMI JOIN parquet.`${raw}/2*.parquet` changed USING (id)))
WHERE _valid_from IS DISTINCT FROM _valid_to;

MERGE INTO ${table} stored
USING (SELECT * FROM steps WHERE Op IN ('I', 'U', 'stored')) step
ON stored.id = step.id AND stored._valid_from = step._valid_from
WHEN MATCHED THEN UPDATE SET _valid_to = step._valid_to, _is_current = step._is_current
WHEN NOT MATCHED THEN INSERT *;
