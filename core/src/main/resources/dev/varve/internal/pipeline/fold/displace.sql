-- Finds the events that must change places, so that the key changes of one instant take effect together. If a row
-- arrives at a key that another holds, the departure that follows is the older row's, and goes ahead of the arrival.
-- A copy goes beside its original, where it changes nothing.
--
-- Whichever row departs, a span from an arrival to a departure leaves the key as live as it found it. So the spans
-- can be left out, as K, to see whether each key was held.
--
-- Takes  ${roles}: key_changes.sql, and ${filled}: fill.sql over the same events, with K for those in the roles
-- Gives  event, op, beside (the event whose place it takes) and ahead (a negative path_rank if it goes before that)
--
-- ${key}  the key's columns
WITH ${filled},
held AS (
  SELECT event AS arrival
  FROM (SELECT ${key}, n, op, NULL AS event FROM filled
        UNION ALL
        SELECT ${key}, n, NULL, event FROM ordered WHERE op = 'K')
  QUALIFY last_value(op IGNORE NULLS) OVER (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING) = 'U'),
displaced AS (
  SELECT event, op, arrival AS beside, n - max(n) OVER () - 1 AS ahead
  FROM ${roles} SEMI JOIN held USING (arrival) WHERE departs)
FROM displaced
UNION ALL
SELECT copy.event, copy.op, coalesce(beside, original), ahead
FROM ${roles} copy LEFT JOIN displaced ON displaced.event = original WHERE original IS NOT NULL
