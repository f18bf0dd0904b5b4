COPY (
  SELECT filename AS file_path, file_row_number AS pos FROM '${table}/rows-0.parquet'
  WHERE id IN (SELECT id FROM '${raw}/*.parquet'))
TO '${table}/dead.parquet' (${options});

COPY (SELECT ${columns}, ts::TIMESTAMP AS _changed_at FROM '${raw}/*.parquet' WHERE Op <> 'D')
TO '${table}/rows-1.parquet' (${options});
