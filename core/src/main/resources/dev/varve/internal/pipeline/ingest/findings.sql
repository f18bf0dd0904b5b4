-- Counts how imported versions meet the ones after them.
--
-- Takes  ${successors}: successors.sql
-- Gives  kind, short_gap, n and example (the first pair), for each kind and short gap. The kinds are
--          overlap   the next version begins before this one ends
--          followed  it begins at once
--          short     it begins just as much later as it would if ends were inclusive
--
-- ${open}  the end of an open version
WITH gaps AS (
  -- A day on which the clocks change has 23 or 25 hours.
  SELECT *, CASE WHEN ends = ${open} THEN NULL
                 WHEN successor - ends IN (82_800_000_000, 90_000_000_000) THEN 86_400_000_000
                 ELSE successor - ends END AS gap
  FROM (${successors}) WHERE successor IS NOT NULL),
judged AS (
  SELECT *, CASE WHEN successor < ends OR (successor = stamp AND lasts) THEN 'overlap'
                 WHEN successor <= next_start THEN 'followed'
                 -- Up to a second, or a minute, or a day.
                 WHEN gap <= 1_000_000 OR gap IN (60_000_000, 86_400_000_000) THEN 'short' END AS kind
  FROM gaps)
SELECT kind, CASE WHEN kind = 'short' THEN gap END AS short_gap, count(*) AS n,
       min({'input': input, 'row_no': row_no, 'next_input': next_input, 'next_row': next_row}) AS example
FROM judged WHERE kind IS NOT NULL GROUP BY ALL
