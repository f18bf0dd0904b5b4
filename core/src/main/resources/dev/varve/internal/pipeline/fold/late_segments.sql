-- A segment that starts long after its load holds the changes made meanwhile. This moves those changes into the
-- period before the load, so that the segment's row is not taken for older than they are.
--
-- Takes  ${events}
-- Gives  the same events, some with another period or t
--
-- ${key}         the key's columns
-- ${starts}      rows of (a part of a late segment, when that segment started)
-- ${lastStarts}  rows of (the period of a load with late segments, when its last one started)
-- ${overlap}     how much earlier than a row a change can be stamped, and still be newer
SELECT * EXCLUDE (late_input, start, late_period, last_start, read_at, reach, changed, next_change, turn, last_turn)
         REPLACE (CASE WHEN tier = 1 AND t <= reach AND turn <= last_turn THEN period - 1 ELSE period END AS period,
                  -- The row of a key that has not changed meanwhile keeps the load's time.
                  CASE WHEN tier = 0 AND changed THEN least(read_at, next_change) ELSE t END AS t)
FROM (SELECT *, bool_or(tier = 1 AND t < read_at) OVER in_period AS changed,
             min(t) FILTER (tier = 1 AND t > reach) OVER in_period AS next_change
      FROM (SELECT *, max(start) OVER in_period AS read_at,
                   CASE WHEN min(tier) OVER in_period = 0 THEN max(start) OVER in_period - ${overlap} - 1
                        -- A key that the load lacks may have been deleted before its segment was read.
                        ELSE max(t) FILTER (op = 'D' AND t < last_start) OVER in_period END AS reach,
                   -- What follows that delete stays after the load, even in the same transaction. A load's row
                   -- has the last turn, and so sets no such bound.
                   max(turn) FILTER (tier = 0 OR (op = 'D' AND t < last_start)) OVER in_period AS last_turn
            FROM (SELECT *, row_number() OVER (PARTITION BY ${key}, period
                    ORDER BY tier DESC, seq NULLS FIRST, stamp, name_rank, place, path_rank) AS turn
                  FROM ${events})
            LEFT JOIN (VALUES ${starts}) starts(late_input, start) ON input = late_input
            LEFT JOIN (VALUES ${lastStarts}) last_starts(late_period, last_start) ON period = late_period
            WINDOW in_period AS (PARTITION BY ${key}, period))
      WINDOW in_period AS (PARTITION BY ${key}, period))
