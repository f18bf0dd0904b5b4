CACHE TABLE latest AS
SELECT * EXCEPT (ts, age), CAST(ts AS TIMESTAMP) AS _changed_at
FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY ts DESC) AS age FROM parquet.`${raw}/2*.parquet`)
WHERE age = 1;

-- MERGE is an outer join, so the changes cannot be broadcast. The filter keeps every row, but makes Spark build a
-- Bloom filter of the changed keys: a semi-join that drops the other stored rows before the shuffle.
MERGE INTO ${table} stored
USING (SELECT * FROM latest WHERE Op IN ('I', 'U', 'D')) change
ON stored.id = change.id
WHEN MATCHED AND change._changed_at >= stored._changed_at AND change.Op = 'D' THEN DELETE
WHEN MATCHED AND change._changed_at >= stored._changed_at AND change.Op <> 'D' THEN UPDATE SET *
WHEN NOT MATCHED AND change.Op <> 'D' THEN INSERT *;
