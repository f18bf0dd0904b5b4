-- Finds the changes that a restart sent again with another time or another sequence. Whole rows can be applied
-- twice, but a key change that takes values from its old key cannot, so each copy gets its original's place.
--
-- Takes  ${changes}: those of the keys that have such a key change. Each also has event (a rowid), content (as in
--          key_changes.sql) and numbered_at: the time within DMS's sequence, or NULL
-- Gives  event, new_seq and new_stamp, for each copy
--
-- ${key}  the key's columns
WITH counted AS (
  -- One instant can have equal changes. The nth that is sent again repeats the nth that was sent first.
  SELECT *, dense_rank() OVER (PARTITION BY ${key}, period, stamp, op, content, numbered_at ORDER BY seq) AS nth
  FROM ${changes} WHERE seq IS NOT NULL AND server IS NULL),
paired AS (
  SELECT *, first_value({'seq': seq, 'numbered_at': numbered_at, 'input': input})
              OVER (PARTITION BY ${key}, period, stamp, op, content, nth ORDER BY seq, name_rank, path_rank) AS earliest,
         min(stamp) OVER (PARTITION BY ${key}, period, seq, op, content) AS first_stamp
  FROM counted)
-- DMS numbers changes anew after a restart, from a later time and in a new file.
SELECT event, CASE WHEN numbered_at > earliest.numbered_at AND input <> earliest.input THEN earliest.seq ELSE seq END AS new_seq,
       -- A change without a time of its own has that of each file that brings it.
       CASE WHEN moves THEN first_stamp ELSE stamp END AS new_stamp
FROM paired WHERE new_seq <> seq OR new_stamp <> stamp
