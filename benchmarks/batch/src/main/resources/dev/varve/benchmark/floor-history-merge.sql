CREATE OR REPLACE TABLE closed AS
SELECT stored.*, stored.filename AS file_path, stored.file_row_number AS pos, change.ended
FROM '${table}/rows-0.parquet' stored JOIN (SELECT id, ts::TIMESTAMP AS ended FROM '${raw}/*.parquet') change USING (id);

COPY (SELECT file_path, pos FROM closed) TO '${table}/dead.parquet' (${options});

COPY (
  SELECT ${columns}, _valid_from, ended AS _valid_to, false AS _is_current FROM closed
  UNION ALL
  SELECT ${columns}, ts::TIMESTAMP, NULL, true FROM '${raw}/*.parquet' WHERE Op <> 'D')
TO '${table}/rows-1.parquet' (${options});

DROP TABLE closed;
