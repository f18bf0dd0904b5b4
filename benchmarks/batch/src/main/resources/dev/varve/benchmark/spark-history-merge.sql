-- Two kinds of step: a key's first change closes its stored version, and each change but a delete opens one.
CACHE TABLE steps AS
SELECT explode(CASE
    WHEN is_first AND Op = 'D' THEN array('close')
    WHEN is_first THEN array('close', 'open')
    WHEN Op <> 'D' THEN array('open') END) AS action,
  ${columns}, _valid_from, _valid_to, _valid_to IS NULL AS _is_current
FROM (
  SELECT *, CAST(ts AS TIMESTAMP) AS _valid_from, lead(CAST(ts AS TIMESTAMP)) OVER life AS _valid_to,
    row_number() OVER life = 1 AS is_first
  FROM parquet.`${raw}/2*.parquet`
  WINDOW life AS (PARTITION BY id ORDER BY ts));

-- The stored table is scanned once. As for the mirror, the filter is there to bring a Bloom filter.
MERGE INTO ${table} stored
USING (SELECT * FROM steps WHERE action IN ('close', 'open')) step
ON stored.id = step.id AND stored._is_current AND step.action = 'close'
WHEN MATCHED THEN UPDATE SET _valid_to = step._valid_from, _is_current = false
WHEN NOT MATCHED AND step.action = 'open' THEN INSERT *;
