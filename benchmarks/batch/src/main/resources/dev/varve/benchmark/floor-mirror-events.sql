COPY (
  FROM read_json('${raw}/*.jsonl', format = 'newline_delimited', columns = {
    before: 'STRUCT(${typed_columns})',
    after: 'STRUCT(${typed_columns})',
    source: 'STRUCT(version VARCHAR, connector VARCHAR, name VARCHAR, ts_ms BIGINT, snapshot VARCHAR, db VARCHAR,
      sequence VARCHAR, ts_us BIGINT, ts_ns BIGINT, schema VARCHAR, "table" VARCHAR, txId BIGINT, lsn BIGINT, xmin BIGINT)',
    transaction: 'VARCHAR',
    op: 'VARCHAR',
    ts_ms: 'BIGINT'}))
TO '${table}/rows-0.parquet' (${options});
