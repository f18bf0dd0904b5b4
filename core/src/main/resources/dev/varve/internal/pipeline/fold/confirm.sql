-- Makes events of the few repeats that matter. A load's row that later loads repeat is one event, which
-- lasts until its last_period. Those repeats change nothing, unless the key has had another event: the load
-- after that event states the row again, and the load before it sets the earliest time that it can have.
--
-- Takes  ${events}, a table
-- Gives  events, to be added to it
--
-- ${key}         the key's columns
-- ${sameKey}     whether the row and the other event have the same key
-- ${loads}       rows of (a period, the time of its load)
-- ${unnumbered}  the row_no of a row whose place in its file is not kept
SELECT repeated.* REPLACE (load_period AS period, load_time AS t, ${unnumbered} AS row_no)
FROM (FROM ${events} WHERE last_period > period) repeated
JOIN (SELECT DISTINCT ${key}, unnest([period, period + 1]) AS load_period
      FROM ${events} WHERE tier > 0 OR op = 'K') other
  ON ${sameKey} AND load_period > repeated.period AND load_period <= repeated.last_period
JOIN (VALUES ${loads}) loads(load_period, load_time) USING (load_period)
