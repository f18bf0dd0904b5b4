INSERT OVERWRITE DIRECTORY '${next}' USING parquet
SELECT ${columns}, CAST(ts AS TIMESTAMP) AS _changed_at FROM parquet.`${raw}/LOAD*.parquet`;
