-- Makes an event of each changelog row, by placing it among the table's full loads.
-- README.md says what the columns mean.
--
-- Takes  ${placed}: the source's columns, _changed_at, _sequence, _row, _input, _unavailable, _offset, _server,
--          _snapshot, _topic_partition, _patch, _captured_at, _op and link. Placement joins from_time, to_time, period,
--          name_rank, path_rank, stream, stream_rank and load_time to them, once for each period that their input
--          reaches into. Only a load has a load_time
-- Gives  events
--
-- ${columns}     the source's columns
-- ${op}          the event's code
-- ${seq}         _sequence, as text that sorts
-- ${changesKey}  whether the row changes its key
-- ${server}      _server, or NULL if the settings declare a sequence: that is trusted never to restart.
--                An import is a server of its own
-- ${time}        load_time, or else _changed_at; unless retention has marked the row: see KeptDates
-- ${erased}      whether an erasure has made the row a bare delete. A load has no other deletes
-- ${lastPeriod}  that of the last load which repeats the row, or NULL
SELECT ${columns},
       ${op} AS op,
       period,
       CASE WHEN load_time IS NULL THEN 1 ELSE 0 END AS tier,
       ${seq} AS seq,
       epoch_us(_changed_at) AS stamp,
       name_rank,
       _row AS row_no,
       path_rank,
       -- A load states the whole table at one time, however long it took to write.
       ${time} AS t,
       _unavailable AS missing,
       _unavailable IS NOT NULL AND load_time IS NULL AND ${changesKey} AS moves,
       CASE WHEN load_time IS NULL THEN link END AS link,
       _input AS input,
       coalesce(_offset, _row) AS place,
       ${server} AS server,
       (_snapshot AND ${server} IS NOT NULL) IS TRUE AS snapshot,
       _topic_partition AS part,
       _patch AS patch,
       ${lastPeriod} AS last_period,
       epoch_us(_captured_at) AS captured,
       stream,
       stream_rank,
       (_op = 'insert') IS TRUE AS inserts,
       false AS moved_back,
       (_op = 'delete' AND load_time IS NOT NULL) IS TRUE OR ${erased} AS erased
FROM ${placed}
WHERE epoch_us(_changed_at) >= from_time AND epoch_us(_changed_at) < to_time
