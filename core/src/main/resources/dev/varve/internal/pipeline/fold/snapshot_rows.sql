-- Puts each row of a snapshot that is no full load in its place among its key's changes. It gets a stamp that is
-- later than those before it, and no later than those after it. That stamp serves only for the order.
--
-- Takes  ${placed} (see order.sql)
-- Gives  the same events, some with another stamp
--
-- ${sameKey}    whether reading and change have the same key
-- ${truncates}  adds a pair for each truncate. Empty if there are none
-- ${after}      after_snapshot.sql
-- ${described}  what it needs of reading, as snapshot_row, and of change, as other
WITH given AS (${placed}),
readings AS (FROM given WHERE tier = 1 AND snapshot),
pairs AS (
  SELECT reading.input, reading.row_no, ${described}
  FROM (FROM given WHERE tier = 1 AND NOT snapshot) change
  JOIN readings reading ON ${sameKey} AND change.period = reading.period
  ${truncates}),
bounds AS (
  SELECT input AS bound_input, row_no AS bound_row,
         max(other.stamp) FILTER (NOT later) AS last_before, min(other.stamp) FILTER (later) AS first_after
  FROM (SELECT *, ${after} AS later FROM pairs) GROUP BY input, row_no)
SELECT given.* REPLACE (least(first_after, greatest(stamp, last_before + 1)) AS stamp)
FROM given LEFT JOIN bounds ON input = bound_input AND row_no = bound_row
