INSERT OVERWRITE DIRECTORY '${next}' USING parquet
SELECT ${columns}, CAST(ts AS TIMESTAMP) AS _valid_from, CAST(NULL AS TIMESTAMP) AS _valid_to, true AS _is_current
FROM parquet.`${raw}/LOAD*.parquet`;
