-- Finds the old key of an insert that left values unavailable: that of the one delete at the same log position.
--
-- Takes  ${rows} of the changelog, and ${near}: the keys and positions of the rows that are near them in time
-- Gives  the same rows, some with a _before
--
-- ${key}         the key's columns
-- ${oldKey}      the same as a before-image
-- ${unpaired}    whether a row's input has such inserts
-- ${isUnpaired}  whether the row is one
-- ${apart}       the longest time between the two, since flattened events may bear the time of their reading
WITH deletes AS (
  SELECT _server AS server, _sequence AS seq, epoch_us(_changed_at) AS stamp, ${oldKey} AS old_key, row(${key}) AS whose
  FROM ${near} WHERE _op = 'delete'),
pairs AS (
  SELECT _input, _row, any_value(old_key) AS old_key
  FROM (SELECT _input, _row, _server, _sequence, _changed_at FROM ${rows} WHERE ${unpaired} AND ${isUnpaired})
  JOIN deletes ON server = _server AND seq = _sequence AND abs(stamp - epoch_us(_changed_at)) <= ${apart}
  GROUP BY _input, _row HAVING count(DISTINCT whose) = 1)
SELECT logged.* REPLACE (coalesce(_before, old_key) AS _before)
FROM ${rows} logged LEFT JOIN pairs ON logged._input = pairs._input AND logged._row = pairs._row
