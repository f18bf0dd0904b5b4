-- Gives each key the truncates that can come just before or after one of its events. The one after ends the key's
-- row, and the one before may raise the event's time. Any other truncate lies between two of those, and changes nothing.
--
-- Which these are depends on whether time or log position decides, and that is known only after stretches.sql.
-- So an event takes its neighbours in both orders, and all that lie between them. No two of a key's rows then change
-- places across the truncates that it lacks, so it does not matter whether a stretch seems to begin there.
--
-- Takes  ${placed} (see order.sql), ${truncates} (see truncates.sql) and ${keys}: those that need truncates
-- Gives  the key's columns and the truncate's
--
-- ${key}      the key's columns
-- ${sameKey}  whether near and keys have the same key
-- ${byTime}, ${byPosition} and ${positioned} are as in truncates.sql
WITH mixed AS (
  SELECT *, ${positioned} AS positioned
  FROM (SELECT ${key}, period, tier, stamp, snapshot, seq, server, name_rank, place, path_rank FROM (${placed})
        UNION ALL BY NAME
        SELECT truncate_group, period, tier, stamp, snapshot, seq, server, name_rank, place, path_rank
        FROM ${truncates})),
neighbours AS (
  SELECT ${key},
         coalesce(max(truncate_group) OVER (ORDER BY ${byTime} ROWS UNBOUNDED PRECEDING), 0) AS before_in_time,
         CASE WHEN positioned THEN max(truncate_group) OVER (by_position ROWS UNBOUNDED PRECEDING) END AS before_in_log,
         CASE WHEN positioned THEN min(truncate_group)
                OVER (by_position ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) END AS after_in_log
  FROM mixed WINDOW by_position AS (${byPosition}) QUALIFY truncate_group IS NULL),
spans AS (
  SELECT DISTINCT ${key}, least(before_in_time, after_in_log - 1) AS low,
         greatest(before_in_time, before_in_log) + 1 AS high
  FROM neighbours near SEMI JOIN ${keys} keys ON ${sameKey}),
-- A span leaves out what the key's earlier spans have, so that no truncate is given twice.
apart AS (
  SELECT ${key}, high, greatest(low, 1 + max(high) OVER (
           PARTITION BY ${key} ORDER BY low, high ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) AS start
  FROM spans)
FROM (SELECT ${key}, unnest(generate_series(start, high)) AS truncate_group FROM apart)
JOIN ${truncates} USING (truncate_group)
