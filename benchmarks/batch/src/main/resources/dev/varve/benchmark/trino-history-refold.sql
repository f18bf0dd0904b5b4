-- For late and repeated changes: the changed keys' stored versions are put in order with them.
MERGE INTO ${table} stored
USING (
  SELECT *
  FROM (
    SELECT *, coalesce(lead(_valid_from) OVER (PARTITION BY id ORDER BY _valid_from), ended) AS _valid_to
    FROM (
      SELECT ${columns}, op, CAST(ts AS TIMESTAMP(6)) AS _valid_from, NULL AS ended FROM ${input}
      UNION ALL
      SELECT ${key_and_nulls}, 'stored', _valid_from, _valid_to FROM ${table} WHERE id IN (SELECT id FROM ${input})))
  WHERE op <> 'D' AND _valid_from IS DISTINCT FROM _valid_to) change
ON stored.id = change.id AND stored._valid_from = change._valid_from
WHEN MATCHED THEN UPDATE SET _valid_to = change._valid_to, _is_current = change._valid_to IS NULL
WHEN NOT MATCHED THEN INSERT (${columns}, _valid_from, _valid_to, _is_current)
  VALUES (${values}, change._valid_from, change._valid_to, change._valid_to IS NULL);
