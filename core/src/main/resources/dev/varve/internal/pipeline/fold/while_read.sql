-- Pairs each row of a snapshot, and each delete that one imputes, with the changes of its key that were made while the
-- snapshot was read. The connector sends those afterwards, but the snapshot may have seen them.
--
-- Takes  ${filled}: fill.sql over events that also have event (a rowid), stamp, captured, snapshot, inserts and link
-- Gives  the key's columns, and the change's n, t, period, op, event, stamp and arrives (whether it brings a row to an
--          empty key), with next_t: the time of the key's next event. Of the snapshot's row it has reading_n,
--          reading_op, reading_event, reading_stamp and was_live (whether the key had a row before it)
--
-- ${key}       the key's columns
-- ${isRead}    whether an event's input is a part of a snapshot
-- ${absences}  rows of (the period of a snapshot, until when a change shows that a key which it lacks was live)
-- ${made}      when a change was made
-- ${margin}    what those times allow after a snapshot's end. A truncate gets none, since it does not name the key
WITH ${filled},
marked AS (
  SELECT *, lag(op) OVER by_key IS NOT DISTINCT FROM 'U' AS was_live, lead(t) OVER by_key AS next_t,
         -- A copy is captured later than its original.
         min(${made}) FILTER (tier = 1 AND NOT snapshot) OVER (PARTITION BY ${key}, stamp) AS made,
         CASE WHEN op = 'I' THEN absent_until
              WHEN op = 'U' AND snapshot AND ${isRead} THEN greatest(stamp, captured) END AS read_until
  FROM filled LEFT JOIN (VALUES ${absences}) absences(absent_period, absent_until) ON period = absent_period
  WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)),
paired AS (
  SELECT *, last_value(CASE WHEN tier < 1 OR snapshot
                         THEN {'n': n, 'op': op, 'event': event, 'stamp': stamp, 'period': period,
                               'read_until': read_until, 'was_live': was_live} END IGNORE NULLS)
              OVER (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING) AS reading
  FROM marked)
SELECT ${key}, n, t, period, op, event, stamp, op = 'U' AND (inserts OR link IS NOT NULL) AS arrives, next_t,
       reading.n AS reading_n, reading.op AS reading_op, reading.event AS reading_event,
       reading.stamp AS reading_stamp, reading.was_live AS was_live
FROM paired WHERE n > reading.n AND period = reading.period
-- A change that is too late ends the run, even if a clock that was set back makes the next seem early enough.
QUALIFY bool_and((made + if(op = 'T' AND reading.op = 'I', ${margin}, 0) <= reading.read_until) IS TRUE)
  OVER (PARTITION BY ${key}, reading.n ORDER BY n ROWS UNBOUNDED PRECEDING)
