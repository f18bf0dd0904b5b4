-- Puts each row of a snapshot that is no full load in its place among its key's changes. It gets a stamp that is
-- later than those before it, and no later than those after it. That stamp serves only for the order.
--
-- Takes  ${placed} (see order.sql)
-- Gives  the same events, some with another stamp
--
-- ${key}        the key's columns
-- ${sameKey}    whether reading and change have the same key
-- ${truncates}  adds a pair for each truncate. Empty if there are none
-- ${after}      after_snapshot.sql
-- ${described}  the key, input and row_no of reading, and what that rule needs: snapshot_row, other and sent
WITH given AS (${placed}),
readings AS (FROM given WHERE tier = 1 AND snapshot),
pairs AS (
  SELECT ${described}
  FROM (FROM given WHERE tier = 1 AND NOT snapshot) change
  JOIN readings reading ON ${sameKey} AND change.period = reading.period
  ${truncates}),
bounds AS (
  SELECT ${key}, input, row_no,
         max(other.stamp) FILTER (NOT later) AS last_before, min(other.stamp) FILTER (later) AS first_after
  FROM (SELECT *, ${after} AS later FROM pairs) GROUP BY ${key}, input, row_no)
SELECT reading.* REPLACE (least(first_after, greatest(stamp, last_before + 1)) AS stamp)
FROM given reading LEFT JOIN bounds change
  ON ${sameKey} AND reading.input = change.input AND reading.row_no = change.row_no
