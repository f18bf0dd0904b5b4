-- Each key's latest change, unless the stored row is newer.
CACHE TABLE latest AS
SELECT change.*
FROM (
  SELECT *, CAST(ts AS TIMESTAMP) AS _changed_at, row_number() OVER (PARTITION BY id ORDER BY ts DESC) AS age
  FROM parquet.`${raw}/2*.parquet`) change
LEFT ANTI JOIN (
  SELECT id, _changed_at FROM ${table}
  WHERE _changed_at > (SELECT CAST(min(ts) AS TIMESTAMP) FROM parquet.`${raw}/2*.parquet`)) stored
ON stored.id = change.id AND stored._changed_at > change._changed_at
WHERE age = 1;

INSERT OVERWRITE DIRECTORY '${next}' USING parquet
SELECT ${columns}, _changed_at FROM ${table} LEFT ANTI JOIN latest USING (id)
UNION ALL
SELECT ${columns}, _changed_at FROM latest WHERE Op <> 'D';
