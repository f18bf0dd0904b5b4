-- Finds the last change that each row of a snapshot has seen: the one after which the changes' values are the row's.
--
-- Takes  ${pairs}: while_read.sql, and ${values}: the events, each with its rowid as source_event and its whole row
-- Gives  seen_event (the change), reading_event (the row), and superseded: whether the changes alone tell the key's past
--
-- ${key}         the key's columns
-- ${ownKey}      the same in pair
-- ${agreements}  for each value, whether the change's is the row's. NULL if the change keeps the previous one
-- ${allAgree}    whether the last of each that is not NULL is true
WITH compared AS (
  SELECT ${ownKey}, n, reading_n, pair.event, reading_event, pair.op, pair.t, next_t,
         was_live OR first(arrives) OVER (PARTITION BY ${ownKey}, reading_n ORDER BY n) AS superseded,
         [${agreements}]::BOOLEAN[] AS agrees
  FROM ${pairs} pair
  JOIN ${values} reading ON reading.source_event = reading_event
  LEFT JOIN ${values} change ON change.source_event = pair.event),
judged AS (
  SELECT *, ${allAgree} AS matches
  FROM compared WINDOW so_far AS (PARTITION BY ${key}, reading_n ORDER BY n ROWS UNBOUNDED PRECEDING))
SELECT arg_max(event, n) AS seen_event, reading_event, bool_or(superseded) AS superseded
-- A snapshot sees a transaction whole, so only the last change of an instant counts.
FROM judged WHERE op = 'U' AND matches AND next_t IS DISTINCT FROM t
GROUP BY reading_event
