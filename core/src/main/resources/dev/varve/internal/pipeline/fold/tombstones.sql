-- Turns each of Kafka's tombstones into a delete. A tombstone has no log position and no time from the source,
-- so it takes those of its anchor: the key's previous message in the same partition.
--
-- Takes  ${events}
-- Gives  the events, with no X among them, and deleted_at: the broker's time of a tombstone that is the only
--          trace of its delete, and otherwise NULL
--
-- ${key}  the key's columns
SELECT * EXCLUDE (anchor) REPLACE (
         CASE op WHEN 'X' THEN 'D' ELSE op END AS op,
         coalesce(anchor.period, period) AS period,
         CASE op WHEN 'X' THEN anchor.seq ELSE seq END AS seq,
         coalesce(anchor.stamp, stamp) AS stamp,
         coalesce(anchor.tier, tier) AS tier,
         coalesce(anchor.snapshot, snapshot) AS snapshot,
         coalesce(anchor.t, t) AS t,
         coalesce(anchor.captured, captured) AS captured,
         CASE op WHEN 'X' THEN anchor.server ELSE server END AS server),
       -- After an upsert no delete was sent, so the broker's time is the best that is known of it.
       CASE WHEN op = 'X' AND anchor.op = 'U' AND part IS NOT NULL THEN t END AS deleted_at
FROM (SELECT *,
             CASE op WHEN 'X' THEN
               last_value(CASE WHEN op IN ('U', 'D') AND tier >= 0
                            THEN {'period': period, 'tier': tier, 'snapshot': snapshot, 'seq': seq,
                                  'stamp': stamp, 't': t, 'server': server, 'op': op, 'captured': captured} END IGNORE NULLS)
                 OVER (PARTITION BY ${key}, part ORDER BY name_rank, place, path_rank ROWS UNBOUNDED PRECEDING)
             END AS anchor
      FROM ${events})
-- Without an anchor, a tombstone has nothing to delete.
WHERE op <> 'X' OR anchor IS NOT NULL
