-- As for Spark: a key's first change closes its stored version, and each change but a delete opens one.
MERGE INTO ${table} stored
USING (
  SELECT *
  FROM (
    SELECT *, CAST(ts AS TIMESTAMP(6)) AS _valid_from, lead(CAST(ts AS TIMESTAMP(6))) OVER life AS _valid_to,
      row_number() OVER life = 1 AS is_first
    FROM ${input}
    WINDOW life AS (PARTITION BY id ORDER BY ts))
  CROSS JOIN UNNEST(ARRAY[true, false]) AS step(closes)
  WHERE if(closes, is_first, op <> 'D')) change
ON stored.id = change.id AND stored._is_current AND change.closes
WHEN MATCHED THEN UPDATE SET _valid_to = change._valid_from, _is_current = false
WHEN NOT MATCHED AND NOT change.closes THEN INSERT (${columns}, _valid_from, _valid_to, _is_current)
  VALUES (${values}, change._valid_from, change._valid_to, change._valid_to IS NULL);
