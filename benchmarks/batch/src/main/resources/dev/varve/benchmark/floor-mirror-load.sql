COPY (SELECT ${columns}, ts::TIMESTAMP AS _changed_at FROM '${raw}/*.parquet') TO '${table}/rows-0.parquet' (${options});
