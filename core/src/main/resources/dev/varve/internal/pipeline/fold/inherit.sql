-- Finds where the values lie that a key change left unavailable: in the last state of the old key. The two halves
-- of a key change share their input and row_no: the D of the old key is the donor, and the U of the new key is the heir.
--
-- No value is read. In its place each event has its own rowid, so that filling gives the event that holds the value.
-- That may be an heir too, and Inheritance follows such chains to their ends.
--
-- Takes  ${events}, a table, and ${filled}: fill.sql over it, with those rowids
--        ${loaded}: heir, loaded (the row of its key in the load of its period) and already: see loaded_moves.sql
-- Gives  for each value that an heir misses: heir (a rowid), column_no, holder (a rowid, or NULL if the old key has no
--          value) and fallback: the load's row, which is the moved one if the load lacks the old key
--
-- ${key}       the key's columns
-- ${apart}     the longest time from a delete to the key change that it announces
-- ${previous}  each column that can be unavailable, as it was in the last event that is not leaving
-- ${wants}     for each such column, a struct of column_no, missed (by the heir) and holder (the donor's)
WITH ${filled},
-- Debezium's own delete of the old key, or the change sent again, must not hide its last state.
-- So every delete at the time of the key change counts as the key leaving. So does one just ahead of it in messages,
-- which may bear the times of their reading, unless that delete is itself half of another key change.
marked AS (
  SELECT *, op = 'D' AND (bool_or(moves AND op = 'D') OVER (PARTITION BY ${key}, t)
                          OR ((last_value(CASE WHEN moves OR op <> 'D' OR link IS NOT NULL
                                            THEN {'left_at': CASE WHEN moves AND op = 'D' THEN t END} END
                                          IGNORE NULLS) OVER onward).left_at <= t + ${apart}) IS TRUE) AS leaving
  FROM filled WINDOW onward AS (PARTITION BY ${key} ORDER BY n DESC ROWS UNBOUNDED PRECEDING)),
traced AS (
  SELECT ${key}, input, row_no, t, op, moves, leaving, ${previous},
         max(n) FILTER (NOT leaving) OVER so_far AS state
  FROM marked WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING)),
-- A key that left this state at an earlier time has nothing more to give.
donors AS (
  FROM traced
  QUALIFY moves AND op = 'D'
    AND t IS NOT DISTINCT FROM min(t) FILTER (moves AND op = 'D') OVER (PARTITION BY ${key}, state))
SELECT heir, column_no, CASE WHEN already THEN loaded ELSE holder END AS holder, loaded AS fallback
FROM (SELECT heir.rowid AS heir, unnest([${wants}], recursive := true)
      FROM ${events} heir LEFT JOIN donors donor USING (input, row_no)
      WHERE heir.moves AND heir.op = 'U')
LEFT JOIN ${loaded} USING (heir)
WHERE missed
