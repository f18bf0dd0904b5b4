-- Joins each run of states that differ only in ignored columns. It has its first's times and its last's values.
--
-- Takes  opened (see versions.sql)
-- Gives  its columns, for the last state of each run
--
-- ${key}      the key's columns
-- ${differs}  whether a column that is not ignored differs from the previous state's
WITH marked AS (
  SELECT *, op <> 'U' OR lag(op) OVER by_key IS DISTINCT FROM 'U' OR ${differs} AS opens
  FROM opened WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)),
runs AS (
  SELECT *, last_value(CASE WHEN opens THEN {'t': t, 'own': own} END IGNORE NULLS)
              OVER (by_key ROWS UNBOUNDED PRECEDING) AS opener
  FROM marked WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)
  -- A run's last state is followed by one that opens a run, or by none.
  QUALIFY coalesce(lead(opens) OVER by_key, true))
SELECT * REPLACE (opener.t AS t, opener.own AS own) FROM runs
