COPY (SELECT ${columns}, ts::TIMESTAMP AS _changed_at FROM ${load}) TO '${table}/rows-0.parquet' (${options});
