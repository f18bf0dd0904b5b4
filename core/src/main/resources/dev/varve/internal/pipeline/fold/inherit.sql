-- Finds the values that a key change left unavailable, in the last state of the old key. The two halves of a key
-- change share their input and row_no: the D of the old key is the donor, and the U of the new key is the heir.
-- The result is written into the events, and the step runs again until it finds nothing. Each round carries
-- values one link further along a chain of key changes.
--
-- Takes  ${events}, and ${filled}: fill.sql over them
-- Gives  input, row_no and the columns that can be unavailable, for each heir that does not have its values yet
--
-- ${key}        the key's columns
-- ${previous}   each such column, as it was in the last event that is not leaving
-- ${inherited}  each such column: the donor's if the heir misses it, and otherwise the heir's
-- ${differs}    whether any of those is not what the heir holds
WITH ${filled},
-- Debezium's own delete of the old key, or the change sent again, must not hide its last state.
-- So every delete at the time of the key change counts as the key leaving.
marked AS (
  SELECT *, op = 'D' AND bool_or(moves AND op = 'D') OVER (PARTITION BY ${key}, t) AS leaving
  FROM filled),
traced AS (
  SELECT ${key}, input, row_no, t, op, moves, leaving, ${previous},
         max(n) FILTER (NOT leaving) OVER so_far AS state
  FROM marked WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING)),
-- A key that left this state at an earlier time has nothing more to give.
donors AS (
  FROM traced
  QUALIFY moves AND op = 'D'
    AND t IS NOT DISTINCT FROM min(t) FILTER (leaving) OVER (PARTITION BY ${key}, state))
SELECT input, row_no, ${inherited}
FROM ${events} heir LEFT JOIN donors donor USING (input, row_no)
WHERE heir.moves AND heir.op = 'U' AND ${differs}
