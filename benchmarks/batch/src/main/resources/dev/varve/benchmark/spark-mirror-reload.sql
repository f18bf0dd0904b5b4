-- A mirror needs no comparison: overwriting it is quicker.
INSERT OVERWRITE TABLE ${table}
SELECT ${columns}, CAST(ts AS TIMESTAMP) AS _changed_at FROM parquet.`${raw}/LOAD*.parquet`;
