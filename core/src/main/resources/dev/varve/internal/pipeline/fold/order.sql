-- Puts each key's events in order. These are the first steps of a WITH, which fill.sql carries on.
--
-- Takes  ${placed}: a query of the events. Each also has deleted_at, which is NULL unless it was a tombstone
-- Gives  ordered: the same columns, and n
--
-- ${key}        the key's columns
-- ${truncates}  adds each key's copies of the truncates: see near_truncates.sql. Empty if there are none
-- ${stretched}  stretches.sql, or all of placed
-- ${stretch}    "stretch, NOT snapshot," after stretches.sql, and otherwise empty. A snapshot's row begins a
--               stretch, and goes first in it because its log position cannot be compared with the changes'
placed AS (${placed} ${truncates}),
stretched AS (${stretched}),
ordered AS (
  -- The odd numbers are left for impute.sql.
  SELECT *, 2 * row_number() OVER (
    PARTITION BY ${key}
    ORDER BY
      -- A load's rows come after the changes before it, and ahead of those after it.
      period, tier,
      -- A sequence counts for more than a time, since clocks are coarse and can be set back.
      ${stretch} seq NULLS FIRST, stamp,
      -- Ties go by where the rows came from, never by when they arrived.
      name_rank, place, path_rank) AS n
  FROM stretched)
