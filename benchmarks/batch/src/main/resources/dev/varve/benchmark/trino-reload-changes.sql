-- What a reload changes in a history, as input to trino-history-merge.sql.
SELECT ${columns}, if(new_row IS NULL, 'D', 'U') AS op, (SELECT min(ts) FROM ${input}) AS ts
FROM (SELECT *, ROW(${columns}) AS new_row FROM ${input})
FULL JOIN (SELECT id, ROW(${columns}) AS old_row FROM ${table} WHERE _is_current) USING (id)
WHERE new_row IS DISTINCT FROM old_row;
