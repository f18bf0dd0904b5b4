-- Finds where each stream's clock steps back in the hour that autumn repeats, and so enters the second pass.
--
-- Takes  ${rows}: stream, place (the order within it), clock (the microseconds into the hour), input, and written (the
--        microseconds from the start of the second pass until the row's file was written, if known)
-- Gives  for each stream that has a step: stream, the place of the step, and the last place in the hour's first moments
--
-- ${length}  of the hour
-- ${jitter}  how far an ordinary stream's stamps may fall back
WITH moves AS (
  SELECT *, lag(clock) OVER (PARTITION BY stream ORDER BY place, clock) - clock AS back,
         -- Only a change that is sent again has the very fraction of a second that the stream has shown before.
         clock % 1000000 <> 0 AND place > min(place) OVER (PARTITION BY stream, clock) AS again
  FROM ${rows} WHERE stream IS NOT NULL),
sizes AS (
  -- The longest step counts. Jitter makes several that span the whole hour, of which the first does.
  SELECT *, least(back, ${length} - 2 * ${jitter}) AS size FROM moves),
steps AS (
  SELECT stream,
         arg_min(place, (-size, place)) FILTER (back > ${jitter} AND (size < back OR NOT again)) AS step,
         coalesce(max(place) FILTER (clock < ${jitter}), -1) AS last_early
  FROM sizes GROUP BY stream),
files AS (
  -- The delay is from the last row, were that of the second pass, until the file was written.
  SELECT stream, min(place) AS first_place, max(place) AS last_place,
         min(written) - arg_max(clock, place) AS delay, min(written) < 0 OR delay < -${jitter} AS too_early
  FROM moves WHERE written IS NOT NULL AND NOT again GROUP BY stream, input),
prompt_files AS (
  SELECT stream, first_place FROM files
  QUALIFY NOT too_early AND delay < ${length} // 2
      AND first_place > coalesce(max(last_place) FILTER (too_early) OVER (PARTITION BY stream), -1))
-- Where the clock shows no step, the first file that was written soon after the second pass of its rows stands for it.
SELECT stream, coalesce(step, min(first_place)) AS entry, last_early
FROM steps LEFT JOIN prompt_files USING (stream) GROUP BY stream, step, last_early HAVING entry IS NOT NULL
