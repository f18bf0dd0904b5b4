-- Sums up where each key's past is cut. Cuts.java says what the columns mean.
--
-- Takes  ${fates} (see fates.sql), ${versions} with t and ended_at, and ${events} for their sequences
-- Gives  one row for each key
--
-- ${key}      the key's columns
-- ${horizon}  in microseconds
-- The other places say whether two of the relations here have the same key.
WITH summed AS (
  SELECT ${key},
         -- Each key has a copy of the truncates, and an imputed delete has no row.
         bool_or(NOT kept AND op IN ('U', 'D')) AS loses,
         any_value(first_t) AS first_t,
         bool_or(opens AND tier > 0) AS opened_by_change,
         max(t) FILTER (NOT kept AND op IN ('U', 'D')) AS last_lost
  FROM ${fates} GROUP BY ${key}),
dated AS (
  SELECT ${key},
         min(valid_from) FILTER (stays) AS until,
         arg_min(valid_from = t, t) FILTER (stays) AS by_change,
         max(ended_at) FILTER (NOT stays AND NOT is_deleted) AS last_end
  FROM ${versions} GROUP BY ${key}),
cut AS (
  SELECT summed.*, until, by_change,
         CASE WHEN first_t < ${horizon} THEN first_t ELSE greatest(last_lost, last_end) END AS since
  FROM summed LEFT JOIN dated ON ${summedDated}),
-- The last event that the state at the horizon includes.
last AS (
  SELECT fate.* FROM (SELECT ${key}, n, t, op, tier, input, row_no FROM ${fates}) fate
  JOIN cut ON ${fateCut} AND fate.t = cut.since WHERE loses
  QUALIFY n = max(n) OVER (PARTITION BY ${fateKey})),
sequenced AS (
  SELECT ${lastKey}, any_value(last.op) AS op, max(seq) FILTER (last.tier > 0) AS seq
  FROM last LEFT JOIN ${events} event ON ${lastEvent} AND last.input = event.input AND last.row_no = event.row_no
  GROUP BY ALL)
SELECT ${cutKey}, loses, until,
       CASE WHEN first_t < ${horizon} THEN first_t + opened_by_change::BIGINT ELSE ${horizon} END AS loads_from,
       CASE WHEN loses AND by_change THEN first_t END AS undated_at,
       since, seq AS since_seq, (op IN ('D', 'T')) IS TRUE AS ended
FROM cut LEFT JOIN sequenced ON ${cutSequenced}
