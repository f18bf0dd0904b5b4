-- Moves the changes that their stamps have put on the wrong side of a snapshot which is a full load.
--
-- Takes  ${events}
-- Gives  the same events, some with another period
--
-- ${marks}  rows of (an input's path_rank, a shard, the snapshots that those changes must be compared with). Each
--           has its period, what after_snapshot.sql needs, and the place at which it starts in each of some parts.
--           A change from last_stamp on, and beyond last_line in its file, is plainly after them all
-- ${shard}  an event's shard; empty text if the table has none
-- ${after}  after_snapshot.sql, for a change and a mark
SELECT * EXCLUDE (mark_rank, mark_shard, last_stamp, last_line, marks, change, sides, settled)
         REPLACE (settled AS period, settled < period AS moved_back)
FROM (SELECT *, greatest(least(period, -1 - list_max(list_filter(sides, lambda side: side < 0))),
                         list_max(sides))::INTEGER AS settled
      -- A side is a snapshot's period, with a minus if the change is before it.
      FROM (SELECT *, list_transform(
                        CASE WHEN stamp >= last_stamp AND place > last_line THEN NULL
                             WHEN server IS NOT NULL OR captured IS NOT NULL THEN marks END,
                        lambda mark: CASE WHEN ${after} THEN mark.period ELSE -mark.period END) AS sides
            FROM (SELECT *, {'stamp': stamp, 'seq': seq, 'server': server, 'captured': captured, 'part': part,
                             'place': place} AS change
                  FROM ${events} LEFT JOIN ${marks} ON path_rank = mark_rank AND ${shard} = mark_shard)))
