COPY (
  SELECT ${columns}, ts::TIMESTAMP AS _valid_from, NULL::TIMESTAMP AS _valid_to, true AS _is_current
  FROM '${raw}/*.parquet')
TO '${table}/rows-0.parquet' (${options});
