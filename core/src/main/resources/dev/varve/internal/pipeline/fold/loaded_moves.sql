-- Finds the key changes whose row a load already has under its new key, since it was read after them. The old key
-- then has no row in that load, or a later one, and must not hand on its values.
--
-- A row cannot move to a key that is held. So a load that holds the key, with no change in between, holds that very
-- row. If a row has just left the key, the load has seen both moves or neither, and Inheritance follows such chains.
--
-- Takes  ${filled}: fill.sql over events that also have event (a rowid)
-- Gives  for each heir (see inherit.sql) whose key is in the load of its period:
--          heir, column_no (0), fallback (the load's row) and holder: the load's row if that is known to be the
--          heir's, another heir if that decides it, and otherwise NULL
--
-- ${key}   the key's columns
-- ${ends}  rows of (a period, the time of the last change that its load can have seen)
WITH ${filled},
arrivals AS (
  SELECT event, link, stamp, period, input, row_no,
         last_value(CASE WHEN tier = 0 AND op = 'U' THEN event END IGNORE NULLS)
           OVER (in_period ROWS UNBOUNDED PRECEDING) AS loaded,
         lag({'event': event, 'op': op, 'link': link, 'input': input, 'row_no': row_no})
           OVER in_period AS prior
  FROM filled WINDOW in_period AS (PARTITION BY ${key}, period ORDER BY n)
  QUALIFY moves AND op = 'U' AND loaded IS NOT NULL)
SELECT arrival.event AS heir, 0 AS column_no, arrival.loaded AS fallback,
       -- A copy goes with its original.
       CASE WHEN arrival.prior.op = 'U' AND arrival.prior.link = arrival.link THEN arrival.prior.event
            -- Long after the load, a key that is still held only shows that its delete was never captured.
            WHEN arrival.stamp > load_end THEN NULL
            WHEN arrival.prior.event = arrival.loaded THEN arrival.loaded
            WHEN arrival.prior.op = 'D' THEN departed.event END AS holder
FROM arrivals arrival JOIN (VALUES ${ends}) ends(load_period, load_end) ON arrival.period = load_period
LEFT JOIN arrivals departed ON departed.input = arrival.prior.input AND departed.row_no = arrival.prior.row_no
