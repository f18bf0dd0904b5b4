-- Finds where each stream's clock steps back in the hour that autumn repeats, and so enters the second pass.
--
-- Takes  ${rows}: stream, place (the order within it) and clock (the microseconds into the hour)
-- Gives  for each stream that has a step: stream, the place of the step, and the last place in the hour's first moments
--
-- ${length}  of the hour
-- ${jitter}  how far an ordinary stream's stamps may fall back
WITH moves AS (
  SELECT *, lag(clock) OVER (PARTITION BY stream ORDER BY place, clock) - clock AS back,
         -- Only a change that is sent again has the very fraction of a second that the stream has shown before.
         clock % 1000000 <> 0 AND place > min(place) OVER (PARTITION BY stream, clock) AS again
  FROM ${rows} WHERE stream IS NOT NULL),
steps AS (
  -- The longest step counts. Jitter makes several that span the whole hour, of which the first does.
  SELECT *, least(back, ${length} - 2 * ${jitter}) AS size FROM moves)
SELECT stream,
       arg_min(place, (-size, place)) FILTER (back > ${jitter} AND (size < back OR NOT again)) AS step,
       coalesce(max(place) FILTER (clock < ${jitter}), -1)
FROM steps GROUP BY stream HAVING step IS NOT NULL
