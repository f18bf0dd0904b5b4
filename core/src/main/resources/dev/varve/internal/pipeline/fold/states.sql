-- Keeps the events that changed their key's row. Repeats go, and so do deletes of a key that is not live.
--
-- A window sorts and copies all that its rows hold. So the values that need no filling stay behind in the table
-- of events, and each row carries only event (its rowid there) and stored_hash (a hash of those values).
--
-- Takes  ${events}, a table, and ${filled}: fill.sql over it
-- Gives  states
--
-- ${key}            the key's columns
-- ${filledDiffers}  whether a value that was filled differs from the previous event's
-- ${storedDiffers}  whether a value that stayed behind differs between new and old
-- ${keepsDate}      whether retention has marked the stored event so that row_time does not date it
-- ${columns}        the source's columns, each from where it is: stored or changed
WITH ${filled},
-- Of a key's events at one time, only the last lasts any time.
lasting AS (FROM filled QUALIFY lead(t) OVER (PARTITION BY ${key} ORDER BY n) IS DISTINCT FROM t),
paired AS (
  SELECT *,
         lag(event) OVER by_key AS previous,
         stored_hash = lag(stored_hash) OVER by_key AS alike,
         -- A seed is a state already. So is an event that makes its key live, or ends that.
         tier < 0
         OR (op = 'U') <> coalesce(lag(op) OVER by_key = 'U', false)
         OR (op = 'U' AND ${filledDiffers}) AS differs
  FROM lasting WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)),
-- Equal hashes prove nothing, so those few rows are compared value by value.
repeats AS (
  SELECT event FROM ${events} new
  JOIN (FROM ${events} stored
        JOIN (SELECT event, previous FROM paired WHERE alike AND op = 'U' AND NOT differs)
        ON stored.rowid = previous) old
  ON new.rowid = event WHERE NOT ${storedDiffers}),
changed AS (
  SELECT *, lead(period) OVER (PARTITION BY ${key} ORDER BY n) AS next_period
  FROM paired ANTI JOIN repeats USING (event) WHERE differs OR op = 'U')
SELECT ${columns}, n, changed.t, changed.op, changed.period,
       -- A state that keeps its date is treated as a seed is, whose time is a date already.
       CASE WHEN ${keepsDate} THEN -1 ELSE changed.tier END AS tier,
       changed.input, changed.row_no, next_period
-- Imputed deletes and truncates have no row in the table.
FROM ${events} stored RIGHT JOIN changed ON stored.rowid = event
