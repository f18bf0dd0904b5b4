-- Cuts each key's events into stretches. Log positions can restart, as after a failover, so they order only
-- the changes of one stretch: those from one server that follow each other closely. Time orders the stretches.
--
-- MySQL stamps a change with the start of its statement, which may have run for hours. So a pause ends no stretch if
-- the change after it was sent ahead of one before it: the log cannot have started again between those.
--
-- Takes  placed (see order.sql)
-- Gives  its columns, restarts (whether the event begins a stretch) and stretch (a number that rises)
--
-- ${key}     the key's columns
-- ${byTime}  the order by time, ties included
-- ${pause}   the longest time between two changes of one stretch
-- ${sent}    what orders the changes of a binlog as they were sent. NULL for any other event
SELECT *, count_if(restarts) OVER (by_time ROWS UNBOUNDED PRECEDING) AS stretch
FROM (SELECT *,
             server IS DISTINCT FROM lag(server) OVER by_time
             OR (server IS NOT NULL
                 AND (snapshot OR seq IS NULL
                      OR (stamp - lag(stamp) OVER by_time > ${pause}
                          AND (max(${sent}) OVER (by_time ROWS UNBOUNDED PRECEDING) > ${sent}) IS NOT TRUE))) AS restarts
      FROM placed
      WINDOW by_time AS (PARTITION BY ${key} ORDER BY ${byTime}))
WINDOW by_time AS (PARTITION BY ${key} ORDER BY ${byTime})
