CREATE TABLE ${table} AS
SELECT ${columns}, CAST(ts AS TIMESTAMP(6)) AS _valid_from, CAST(NULL AS TIMESTAMP(6)) AS _valid_to, true AS _is_current
FROM ${input};
