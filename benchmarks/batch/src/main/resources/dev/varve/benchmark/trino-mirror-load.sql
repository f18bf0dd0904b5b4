CREATE OR REPLACE TABLE ${table} AS SELECT ${columns}, CAST(ts AS TIMESTAMP(6)) AS _changed_at FROM ${input};
