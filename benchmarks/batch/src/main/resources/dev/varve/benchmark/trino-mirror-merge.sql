MERGE INTO ${table} stored
USING (
  SELECT *, CAST(ts AS TIMESTAMP(6)) AS _changed_at
  FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY ts DESC) AS age FROM ${input})
  WHERE age = 1) change
ON stored.id = change.id
WHEN MATCHED AND change._changed_at >= stored._changed_at AND change.op = 'D' THEN DELETE
WHEN MATCHED AND change._changed_at >= stored._changed_at THEN UPDATE SET ${assignments}, _changed_at = change._changed_at
WHEN NOT MATCHED AND change.op <> 'D' THEN INSERT (${columns}, _changed_at) VALUES (${values}, change._changed_at);
