-- Finds how the changes of one key at one instant belong together, where several of them change keys. A row that
-- takes the key is an arrival (a U), and one that gives it up is a departure (a D). Both have a link.
--
-- Takes  ${filled}: fill.sql over events that also have event (a rowid) and content, which is equal where all that
--          they say is equal, and hashes: a list of its values' hashes, with NULL where it has none
-- Gives  event, op, n and these, for copies and for the changes from an arrival to the departure that follows it:
--          original  for a copy, the event that it repeats
--          arrival   the event that begins such a span
--          departs   whether it is the departure, a delete that announces it, or a delete of another row
--
-- ${key}  the key's columns
WITH ${filled},
changes AS (
  SELECT ${key}, stamp, event, op, n, hashes, link IS NOT NULL AS is_move,
         nullif(first_value(event) OVER (PARTITION BY ${key}, stamp, seq, op, content ORDER BY n), event) AS repeats,
         -- A row that goes to and fro says the same again without being a copy. Only all its values can show that.
         -- Canal and Maxwell send whole rows, and MySQL moves one at a time, so there any change between will do.
         (missing IS NULL AND link = lag(link) OVER moves AND op <> lag(op) OVER moves
          OR seq IS NULL AND regexp_matches(server, '^(canal|maxwell)') AND op <> lag(op) OVER instant) IS TRUE
           AS turns_back
  FROM ordered WHERE tier > 0 AND event IS NOT NULL
  WINDOW moves AS (PARTITION BY ${key}, stamp, link IS NULL ORDER BY n),
         instant AS (PARTITION BY ${key}, stamp ORDER BY n)),
judged AS (
  SELECT *, repeats IS NOT NULL
            AND last_value(CASE WHEN is_move AND NOT turns_back THEN repeats IS NOT NULL END IGNORE NULLS)
                  OVER (PARTITION BY ${key}, stamp ORDER BY n ROWS UNBOUNDED PRECEDING) AS resent
  FROM changes),
-- Any other change may well come twice. It is a copy only if it came with the copy of a key change that follows it.
copies AS (
  SELECT *, CASE WHEN last_value(CASE WHEN is_move THEN resent END IGNORE NULLS) OVER onward THEN repeats END AS original
  FROM judged WINDOW onward AS (PARTITION BY ${key}, stamp ORDER BY n DESC ROWS UNBOUNDED PRECEDING)),
-- Debezium sends a delete of the old key, and a tombstone, just ahead of the key change.
originals AS (
  SELECT *, (last_value(CASE WHEN is_move OR op = 'U' THEN op = 'D' END IGNORE NULLS) OVER onward) IS TRUE AS departs,
         last_value(CASE WHEN is_move OR op = 'U'
                      THEN {'arrival': CASE WHEN is_move AND op = 'U' THEN event END, 'hashes': hashes} END IGNORE NULLS)
           OVER (PARTITION BY ${key}, stamp ORDER BY n ROWS UNBOUNDED PRECEDING) AS latest
  FROM copies WHERE original IS NULL
  WINDOW onward AS (PARTITION BY ${key}, stamp ORDER BY n DESC ROWS UNBOUNDED PRECEDING)),
-- A delete that has other values than the row which has just arrived means the older row. So it is a departure too.
compared AS (
  SELECT *, op = 'D' AND NOT departs AND latest.arrival IS NOT NULL
            AND list_bool_or(list_transform(list_zip(hashes, latest.hashes), lambda pair: pair[1] <> pair[2])) IS TRUE
              AS of_older
  FROM originals),
-- Each key change, and each delete of its own, ends the span of the arrival before it.
spans AS (
  SELECT *, CASE WHEN is_move AND op = 'U' THEN event
                 WHEN of_older THEN latest.arrival
                 ELSE (last_value(CASE WHEN is_move OR (op = 'D' AND NOT departs)
                                    THEN {'arrival': CASE WHEN op = 'U' THEN event END} END IGNORE NULLS)
                         OVER earlier).arrival END AS arrival
  FROM compared
  WINDOW earlier AS (PARTITION BY ${key}, stamp ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
SELECT event, op, n, arrival, departs OR of_older AS departs
FROM spans SEMI JOIN (FROM spans WHERE departs OR of_older) USING (arrival)
UNION ALL BY NAME
SELECT event, op, n, original FROM copies WHERE original IS NOT NULL
