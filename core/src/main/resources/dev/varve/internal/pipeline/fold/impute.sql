-- Adds a delete for each live key that the next whole load lacks. It continues a query in fill.sql.
--
-- Takes  ordered (see order.sql)
-- Gives  events with the op I. The columns that are not named here are NULL
--
-- ${key}        the key's columns
-- ${shard}      the column that names the shard, or ''
-- ${nextLoads}  for each whole load, a row of (its shard, the period of the shard's whole load before it, its own
--                 period, its time)
UNION ALL BY NAME
SELECT ${key}, n + 1 AS n, 'I' AS op, load_period AS period, 0 AS tier, load_time AS t, false AS moves
-- The loads that repeat a row have its key.
FROM (SELECT ${key}, n, coalesce(last_period, period) AS period,
             lead(ordered.period) OVER by_key AS next_period,
             lead(tier) OVER by_key AS next_tier,
             -- A K leaves the key as it was.
             last_value(nullif(op, 'K') IGNORE NULLS) OVER (by_key ROWS UNBOUNDED PRECEDING) = 'U' AS live
      FROM ordered WINDOW by_key AS (PARTITION BY ${key} ORDER BY n))
JOIN (SELECT load_shard, unnest(range(since, load_period))::INTEGER AS earlier, load_period, load_time
      FROM (VALUES ${nextLoads}) loads(load_shard, since, load_period, load_time))
  ON period = earlier AND ${shard} = load_shard
-- Only a live key gets a delete. fill.sql raises later events to the delete's time, so a needless one would move them.
WHERE live
  -- The key has no further event, or its next one comes after the load's rows.
  AND (next_period IS NULL OR next_period > load_period OR (next_period = load_period AND next_tier > 0))
