-- Numbers a table's truncates, so that near_truncates.sql can give each key just a few of them.
--
-- A group is a run of truncates, by time, that comes after all earlier ones and before all later ones whether time or
-- log position decides. It is a single truncate, unless a clock was set back or the positions restarted.
--
-- Takes  ${truncates}: events with the op T, and no key
-- Gives  their columns, and truncate_group (from 1)
--
-- ${byTime}      the order of stretches.sql
-- ${byPosition}  a window over the rows that may share a stretch, in the order that they would have in it
-- ${positioned}  whether a row's place in its stretch goes by its position. The others begin their stretches
WITH ranked AS (SELECT *, ${positioned} AS positioned, row_number() OVER (ORDER BY ${byTime}) AS nth FROM ${truncates}),
reaching AS (
  SELECT *, CASE WHEN positioned THEN max(nth) OVER (by_position ROWS UNBOUNDED PRECEDING) ELSE nth END AS reach
  FROM ranked WINDOW by_position AS (${byPosition})),
marked AS (
  SELECT *, coalesce(max(reach) OVER (ORDER BY nth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) < nth AS opens
  FROM reaching)
SELECT * EXCLUDE (positioned, nth, reach, opens),
       (count_if(opens) OVER (ORDER BY nth ROWS UNBOUNDED PRECEDING))::BIGINT AS truncate_group
FROM marked
