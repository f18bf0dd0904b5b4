INSERT OVERWRITE DIRECTORY '${next}' USING parquet
SELECT ${columns}, _valid_from, coalesce(_valid_to, closed) AS _valid_to, _is_current AND closed IS NULL AS _is_current
FROM ${table}
LEFT JOIN (SELECT id, min(CAST(ts AS TIMESTAMP)) AS closed FROM parquet.`${raw}/2*.parquet` GROUP BY id) USING (id)
UNION ALL
SELECT ${columns}, CAST(ts AS TIMESTAMP), ended, ended IS NULL
FROM (SELECT *, lead(CAST(ts AS TIMESTAMP)) OVER (PARTITION BY id ORDER BY ts) AS ended FROM parquet.`${raw}/2*.parquet`)
WHERE Op <> 'D';
