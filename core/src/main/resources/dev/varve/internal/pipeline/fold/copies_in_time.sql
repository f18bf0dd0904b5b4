-- Gives a change that was sent again the time of its first copy. Some events have only the time at which they were
-- read, so after a restart the same position comes with a later one.
--
-- Takes  ${placed} (see order.sql)
-- Gives  the same events, some with an earlier stamp and t
--
-- ${key}     the key's columns
-- ${reread}  whether an event's time may be that of its reading
SELECT * EXCLUDE (first_stamp) REPLACE (coalesce(first_stamp, stamp) AS stamp, coalesce(first_stamp, t) AS t)
-- A copy of the key's last change holds no other back, and a source may give all its changes one position.
FROM (SELECT *, CASE WHEN ${reread} AND seq < max(seq) FILTER (${reread}) OVER (PARTITION BY ${key}, period, server)
                     THEN min(stamp) FILTER (${reread}) OVER (PARTITION BY ${key}, period, server, seq) END AS first_stamp
      FROM (${placed}))
